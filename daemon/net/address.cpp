#include "daemon/net/address.hpp"

#include <arpa/inet.h>
#include <netdb.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <memory>

#include "schema/base/decimal.hpp"
#include "schema/base/descriptor.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog {
namespace {

// "localhost" names ::1 even where IPv6 is switched off.
bool is_usable(SocketAddress address) {
  (address.family() == AF_INET ? address.ipv4.sin_port : address.ipv6.sin6_port) = 0;
  const Descriptor probe(socket(address.family(), SOCK_STREAM | SOCK_CLOEXEC, 0));
  return probe && bind(probe.get(), &address.any, address.size()) == 0;
}

}  // namespace

IpAddress SocketAddress::ip() const {
  IpAddress address = kMappedIpv4;
  if (family() == AF_INET) {
    std::memcpy(&address[kIpv4Offset], &ipv4.sin_addr, sizeof ipv4.sin_addr);
  } else {
    std::memcpy(address.data(), &ipv6.sin6_addr, sizeof ipv6.sin6_addr);
  }
  return address;
}

void SocketAddress::write_to(std::string& text) const {
  const IpAddress address = ip();
  text.clear();
  if (is_ipv4(address)) {
    for (std::size_t i = kIpv4Offset; i < address.size(); ++i)
      append_decimal(text, text.empty() ? "" : ".", address[i]);
  } else {
    std::array<char, INET6_ADDRSTRLEN> host{};
    text.append("[").append(inet_ntop(AF_INET6, address.data(), host.data(), host.size())).append("]");
  }
  append_decimal(text, ":", port());
}

std::vector<SocketAddress> resolve(const std::string& host, std::uint16_t port) {
  const addrinfo hints{.ai_flags = AI_PASSIVE | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const int status =
      getaddrinfo(host == "*" ? nullptr : host.c_str(), std::to_string(port).c_str(), &hints, &first);
  if (status != 0) throw Error("cannot resolve {}: {}", host, gai_strerror(status));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, freeaddrinfo);

  std::vector<SocketAddress> found;
  for (const addrinfo* each = first; each != nullptr; each = each->ai_next) {
    SocketAddress address;
    std::memcpy(&address.ipv6, each->ai_addr, std::min<std::size_t>(each->ai_addrlen, sizeof address));
    if (std::ranges::count(found, address) == 0) found.push_back(address);
  }
  // If none is usable, binding will say why.
  if (found.size() > 1 && std::ranges::any_of(found, is_usable)) std::erase_if(found, std::not_fn(is_usable));
  return found;
}

}  // namespace ratchetlog
