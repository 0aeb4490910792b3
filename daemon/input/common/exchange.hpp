// A protocol of requests and replies over an accepted connection: HTTP, or that of devices. The connection
// keeps the socket and its limits.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "schema/base/micros.hpp"

namespace ratchetlog::input {

class ListenerPolicy;

// Why a sender is sent away. The cause comes from a fixed set of constants.
struct ProtocolFault {
  std::string_view cause;
  std::string detail;
};

class Exchange {
 public:
  // May be called at any time, even when the connection is gone.
  using Send = std::function<void(std::string_view reply)>;

  virtual ~Exchange() = default;

  // Ignores whatever follows a fault.
  virtual void feed(std::string_view bytes, ListenerPolicy& policy, std::string_view peer) = 0;

  virtual bool knows_sender() const = 0;
  virtual bool owes_reply() const = 0;
  virtual const std::optional<ProtocolFault>& fault() const = 0;
  virtual std::size_t buffered() const = 0;

  // Whether it will take no more requests.
  virtual bool over() const { return fault().has_value(); }

  // Whether it wants no more bytes until it has replied.
  virtual bool is_paused() const { return false; }

  // Whether it wants bytes even while the sink has no room, so as to tell the sender.
  virtual bool answers_when_full() const { return false; }

  // What to send before the connection closes.
  virtual std::string goodbye() { return {}; }
};

using OpenExchange = std::function<std::shared_ptr<Exchange>(Exchange::Send send)>;

}  // namespace ratchetlog::input
