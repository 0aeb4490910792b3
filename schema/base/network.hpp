// IP addresses, and ranges of them in CIDR notation.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ratchetlog {

// An IPv6 address, or an IPv4 address in its mapped form, ::ffff:a.b.c.d.
using IpAddress = std::array<std::uint8_t, 16>;

inline constexpr IpAddress kMappedIpv4{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
inline constexpr std::size_t kIpv4Offset = 12;

bool is_ipv4(const IpAddress& address);
std::optional<IpAddress> parse_address(std::string_view text);
std::string format_address(const IpAddress& address);

// A range of addresses in an allow-list. An IPv6 range holds no IPv4 sender, not even ::/0.
class Network {
 public:
  // Reads "10.0.0.0/8", "2001:db8::/32" or a single address. Throws Error.
  static Network parse(std::string_view text);

  bool contains(const IpAddress& address) const;
  std::string text() const;

 private:
  IpAddress first_{};
  unsigned prefix_ = 0;  // Of all 128 bits.
};

}  // namespace ratchetlog
