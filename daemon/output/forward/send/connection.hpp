// A TCP connection to a receiver, with or without TLS. It waits through the outbox, so that it can be
// cancelled.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "daemon/net/tls/stream.hpp"
#include "daemon/output/forward/options/settings.hpp"
#include "daemon/output/forward/send/outbox.hpp"
#include "schema/base/descriptor.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog::forward {

// The connection was reset, or timed out. Bytes that the receiver's kernel had acknowledged may be unread.
class ConnectionLost : public Error {
 public:
  using Error::Error;
};

class Connection {
 public:
  using TakeBytes = std::function<void(std::string_view)>;

  // Tries each of the host's addresses, and completes the handshake. Throws Error.
  Connection(const Settings& settings, const std::optional<TlsClientContext>& tls, Outbox& outbox);

  // Only queues the bytes.
  void write(std::string_view bytes);

  // Closes our half, after what is queued.
  void finish_writing();

  // Sends what it can, and hands over what has come. Unless that empties the queue, it first waits for the
  // socket, the outbox or the timeout. False once the receiver has closed in order. Throws Error.
  [[nodiscard]] bool exchange(Micros timeout, const TakeBytes& take);

  bool has_unsent() const { return !unsent_.empty(); }

  // Counts of bytes on the wire, since the connection began.
  std::uint64_t written() const { return sent_ + unsent_.size() - unsent_start_; }
  std::uint64_t acknowledged() const;

 private:
  void shake_hands(const Settings& settings, const TlsClientContext& tls);
  int send_some();
  bool receive_some(const TakeBytes& take);

  Outbox& outbox_;
  Descriptor socket_;
  std::string unsent_;
  std::size_t unsent_start_ = 0;
  std::uint64_t sent_ = 0;
  bool is_finishing_ = false;
  std::optional<TlsStream> tls_;
};

}  // namespace ratchetlog::forward
