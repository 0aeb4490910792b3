// Reads the header by which a proxy names its client: HAProxy's PROXY protocol, version 1 (text) or 2
// (binary).
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "daemon/net/address.hpp"

namespace ratchetlog::input {

class ProxyHeader {
 public:
  enum class State { kIncomplete, kComplete, kInvalid };

  // Removes the header's bytes from the front of `bytes`, and no others.
  void feed(std::string_view& bytes);

  State state() const { return state_; }

  // Nothing if the proxy speaks for itself, as in a health check, or its client has no IP address.
  const std::optional<SocketAddress>& client() const { return client_; }

 private:
  State read_text();
  State read_binary();

  State state_ = State::kIncomplete;
  std::string held_;
  std::optional<std::size_t> extensions_left_;  // Once the addresses are read. These are passed over.
  std::optional<SocketAddress> client_;
};

}  // namespace ratchetlog::input
