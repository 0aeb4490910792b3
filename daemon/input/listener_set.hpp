// The open listeners, and the way from one configuration to the next without closing those that stay.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "daemon/input/common/input_context.hpp"
#include "daemon/input/common/listener.hpp"
#include "daemon/net/address.hpp"

namespace ratchetlog::input {

struct PassedSocket;

class ListenerSet {
 public:
  ListenerSet(InputContext& context, ConnectionPool& pool) : context_(context), pool_(pool) {}

  static void check(const std::vector<ListenerConfig>& configs) { plan(configs); }

  // Throws Error if systemd has passed a socket that none of these would read.
  static void require_use_of_passed_sockets(const std::vector<ListenerConfig>& configs);

  // All or nothing. Throws Error.
  void replace(const std::vector<ListenerConfig>& configs);

  void catch_up(Sources& sources);
  std::vector<std::string> urls() const;

 private:
  // A host name may stand for several addresses, and each gets an entry.
  struct Entry {
    std::shared_ptr<ListenerPolicy> policy;
    SocketAddress address;
    const PassedSocket* passed = nullptr;
    bool ipv6_only = false;
    std::uint16_t bound_port = 0;
    std::shared_ptr<Listener> listener;

    bool same_place(const Entry& other) const;
    std::string url() const;
    BoundSocket bind() const;
  };

  static std::vector<Entry> plan(const std::vector<ListenerConfig>& configs);
  void open(Entry& entry);

  InputContext& context_;
  ConnectionPool& pool_;
  std::vector<Entry> entries_;
};

}  // namespace ratchetlog::input
