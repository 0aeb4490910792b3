#include "schema/base/network.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <charconv>

#include "schema/base/error.hpp"

namespace ratchetlog {
namespace {

constexpr unsigned kMappedPrefix = 8 * kIpv4Offset;

IpAddress keep_prefix(IpAddress address, unsigned bits) {
  for (std::uint8_t& byte : address) {
    const unsigned kept = std::min(bits, 8U);
    byte &= static_cast<std::uint8_t>(0xff00U >> kept);
    bits -= kept;
  }
  return address;
}

}  // namespace

bool is_ipv4(const IpAddress& address) {
  return std::equal(address.begin(), address.begin() + kIpv4Offset, kMappedIpv4.begin());
}

std::optional<IpAddress> parse_address(std::string_view text) {
  const std::string terminated(text);
  IpAddress address = kMappedIpv4;
  const bool is_valid = inet_pton(AF_INET, terminated.c_str(), &address[kIpv4Offset]) == 1 ||
                        inet_pton(AF_INET6, terminated.c_str(), address.data()) == 1;
  return is_valid ? std::optional(address) : std::nullopt;
}

std::string format_address(const IpAddress& address) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return is_ipv4(address) ? inet_ntop(AF_INET, &address[kIpv4Offset], text.data(), text.size())
                          : inet_ntop(AF_INET6, address.data(), text.data(), text.size());
}

Network Network::parse(std::string_view text) {
  const std::size_t slash = text.find('/');
  const std::string_view host = text.substr(0, slash);
  const std::optional<IpAddress> address = parse_address(host);
  if (!address) {
    throw Error("{:?} is not an address or a network, such as 192.0.2.7 or 10.0.0.0/8", text);
  }

  const bool ipv4 = host.find(':') == std::string_view::npos;
  const unsigned most = ipv4 ? 32 : 128;
  unsigned bits = most;
  if (slash != std::string_view::npos) {
    const auto [end, error] = std::from_chars(text.begin() + slash + 1, text.end(), bits);
    if (error != std::errc() || end != text.end() || bits > most) {
      throw Error("the prefix length in {:?} must be from 0 to {}", text, most);
    }
  }

  Network network;
  network.prefix_ = ipv4 ? kMappedPrefix + bits : bits;
  network.first_ = keep_prefix(*address, network.prefix_);
  return network;
}

bool Network::contains(const IpAddress& address) const {
  return is_ipv4(address) == is_ipv4(first_) && keep_prefix(address, prefix_) == first_;
}

std::string Network::text() const {
  return fmt::format("{}/{}", format_address(first_), is_ipv4(first_) ? prefix_ - kMappedPrefix : prefix_);
}

}  // namespace ratchetlog
