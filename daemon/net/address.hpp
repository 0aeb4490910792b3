// Socket addresses for IPv4 and IPv6, and the lookup of the addresses to listen on.
#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <cstdint>
#include <string>
#include <vector>

#include "schema/base/network.hpp"

namespace ratchetlog {

// An IPv4 or IPv6 address and port, as the kernel takes and gives them.
union SocketAddress {
  sockaddr_in6 ipv6{};
  sockaddr_in ipv4;
  sockaddr any;

  int family() const { return any.sa_family; }
  socklen_t size() const { return family() == AF_INET ? sizeof ipv4 : sizeof ipv6; }
  std::uint16_t port() const { return ntohs(family() == AF_INET ? ipv4.sin_port : ipv6.sin6_port); }
  IpAddress ip() const;
  bool is_ipv6_wildcard() const { return family() == AF_INET6 && ip() == IpAddress{}; }
  bool operator==(const SocketAddress& other) const { return port() == other.port() && ip() == other.ip(); }

  // Replaces `text` with "192.0.2.1:514" or "[2001:db8::1]:514", allocating only to make it longer.
  void write_to(std::string& text) const;
};

// The addresses of this machine that `host` stands for; "*" stands for all. Throws Error.
std::vector<SocketAddress> resolve(const std::string& host, std::uint16_t port);

}  // namespace ratchetlog
