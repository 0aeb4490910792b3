#include "daemon/input/socket/proxy_header.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "schema/base/codecs.hpp"

namespace ratchetlog::input {
namespace {

constexpr std::string_view kProxyTextStart = "PROXY ";
constexpr std::size_t kLongestProxyText = 107;

// It is followed by the version and command, the family and transport, and the length of the rest.
constexpr std::string_view kProxyBinaryStart("\r\n\r\n\0\r\nQUIT\n", 12);
constexpr std::size_t kProxyFixedSize = 16;

bool may_start_with(std::string_view text, std::string_view start) {
  return start.starts_with(text.substr(0, start.size()));
}

std::optional<SocketAddress> proxy_address(int family, const std::string& host, std::string_view port_text) {
  SocketAddress address;
  address.any.sa_family = static_cast<sa_family_t>(family);
  const bool is_v4 = family == AF_INET;
  void* place = is_v4 ? static_cast<void*>(&address.ipv4.sin_addr) : &address.ipv6.sin6_addr;
  const std::int64_t port = parse_count(port_text).value_or(-1);
  if (port < 0 || port > 65535 || inet_pton(family, host.c_str(), place) != 1) return std::nullopt;
  (is_v4 ? address.ipv4.sin_port : address.ipv6.sin6_port) = htons(static_cast<std::uint16_t>(port));
  return address;
}

}  // namespace

void ProxyHeader::feed(std::string_view& bytes) {
  while (state_ == State::kIncomplete && !bytes.empty()) {
    std::size_t used = 1;
    if (extensions_left_) {
      used = std::min(*extensions_left_, bytes.size());
      *extensions_left_ -= used;
    } else {
      held_ += bytes.front();
      state_ = held_.front() == kProxyTextStart.front() ? read_text() : read_binary();
    }
    bytes.remove_prefix(used);
    if (extensions_left_ == 0U) state_ = State::kComplete;
  }
}

// PROXY TCP4 CLIENT SERVER CLIENT_PORT SERVER_PORT, and CRLF.
ProxyHeader::State ProxyHeader::read_text() {
  if (!may_start_with(held_, kProxyTextStart) || held_.back() == '\0') return State::kInvalid;
  if (held_.back() != '\n') return held_.size() < kLongestProxyText ? State::kIncomplete : State::kInvalid;
  if (!held_.ends_with("\r\n")) return State::kInvalid;
  std::vector<std::string> words(1);
  for (const char c : std::string_view(held_).substr(0, held_.size() - 2)) {
    if (c == ' ') {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  if (words[1] == "UNKNOWN") return State::kComplete;
  if (words.size() != 6 || (words[1] != "TCP4" && words[1] != "TCP6")) return State::kInvalid;
  const int family = words[1] == "TCP4" ? AF_INET : AF_INET6;
  client_ = proxy_address(family, words[2], words[4]);
  return client_ && proxy_address(family, words[3], words[5]) ? State::kComplete : State::kInvalid;
}

// The rest is the client's address, the server's, their two ports, and extensions.
ProxyHeader::State ProxyHeader::read_binary() {
  if (!may_start_with(held_, kProxyBinaryStart)) return State::kInvalid;
  if (held_.size() < kProxyFixedSize) return State::kIncomplete;
  const auto byte = [this](std::size_t at) { return std::size_t{static_cast<std::uint8_t>(held_[at])}; };
  constexpr std::size_t kLocal = 0x20;
  constexpr std::size_t kProxied = 0x21;
  const std::size_t family = byte(12) == kProxied ? byte(13) >> 4 : 0;
  const std::size_t address_size = family == 1 ? sizeof(in_addr) : family == 2 ? sizeof(in6_addr) : 0;
  const std::size_t needed = address_size == 0 ? 0 : 2 * address_size + 2 * sizeof(in_port_t);
  const std::size_t length = byte(14) << 8 | byte(15);
  if ((byte(12) != kLocal && byte(12) != kProxied) || family > 3 || length < needed) return State::kInvalid;
  if (held_.size() < kProxyFixedSize + needed) return State::kIncomplete;

  extensions_left_ = length - needed;
  if (needed == 0) return State::kIncomplete;
  SocketAddress& client = client_.emplace();
  client.any.sa_family = family == 1 ? AF_INET : AF_INET6;
  std::memcpy(family == 1 ? static_cast<void*>(&client.ipv4.sin_addr) : &client.ipv6.sin6_addr,
              &held_[kProxyFixedSize], address_size);
  std::memcpy(family == 1 ? &client.ipv4.sin_port : &client.ipv6.sin6_port,
              &held_[kProxyFixedSize + 2 * address_size], sizeof(in_port_t));
  return State::kIncomplete;
}

}  // namespace ratchetlog::input
