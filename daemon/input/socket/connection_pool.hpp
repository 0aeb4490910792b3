// Owns the connections of all listeners, and holds them to the limits on their number and their memory.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>

#include "daemon/input/common/input_context.hpp"
#include "daemon/input/common/listener.hpp"
#include "daemon/net/address.hpp"
#include "schema/base/descriptor.hpp"

namespace ratchetlog::input {

class Connection;

class ConnectionPool {
 public:
  struct Member {
    std::shared_ptr<Connection> connection;
    const Listener* listener;  // Only compared; null once the listener is gone.
    IpAddress host;
    Micros last_active;
    std::optional<IpAddress> proxy;  // `host` is the same until the proxy has named its client.
    std::size_t buffered = 0;
    bool is_readmitted = false;  // Its proxy's header has been read.
  };
  using Place = std::list<Member>::iterator;

  // Raises the process's limit on open files as far as it may.
  explicit ConnectionPool(InputContext& context);

  // Takes a new connection in, or closes it and counts the refusal.
  void admit(Descriptor socket, const SocketAddress& sender, const Listener& listener,
             const std::shared_ptr<ListenerPolicy>& policy);

  // Applies a listener's new settings to its connections. Null sends them all away.
  void reconsider(const Listener& listener, const std::shared_ptr<ListenerPolicy>& policy);

  // Closes what is still open, at once.
  void cut_off();

  void when_empty(std::function<void()> callback);
  void add_to(Sources& sources) const;
  std::size_t size() const { return members_.size(); }

  // For a connection to call. note_input may close any connection, the caller included.
  void note_input(Place place, std::size_t buffered);
  void note_buffered(Place place, std::size_t buffered);
  void remove(Place place);

  // Judges and counts a proxy's connection as one from `client`. Returns the cause if it must be refused.
  std::optional<std::string_view> readmit(Place place, const IpAddress& client, const ListenerPolicy& policy);

 private:
  std::optional<std::string_view> refusal_of(const IpAddress& host, const ListenerPolicy& policy) const;
  bool has_place(const Descriptor& socket) const;
  bool make_place(Descriptor& socket);

  InputContext& context_;
  std::size_t most_files_;
  std::list<Member> members_;  // The longest idle first.
  std::map<IpAddress, std::size_t> per_host_;
  std::size_t buffered_ = 0;
  std::function<void()> when_empty_;
};

}  // namespace ratchetlog::input
