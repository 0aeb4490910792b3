#include "daemon/net/bind.hpp"

#include <netinet/tcp.h>
#include <sys/un.h>

#include <cerrno>
#include <cstring>

#include "schema/base/error.hpp"

namespace ratchetlog {
namespace {

Descriptor open_socket(int family, int type) {
  Descriptor descriptor(socket(family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!descriptor) throw Error("{}", std::strerror(errno));
  return descriptor;
}

void remove_stale_socket(const sockaddr_un& address) {
  struct stat status {};
  if (lstat(address.sun_path, &status) != 0) return;
  if (!S_ISSOCK(status.st_mode)) throw Error("something that is not a socket is in its place");
  const Descriptor probe = open_socket(AF_UNIX, SOCK_DGRAM);
  if (connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ||
      errno == EPROTOTYPE) {
    throw Error("another program is listening there");
  }
  if (errno != ECONNREFUSED || unlink(address.sun_path) != 0) throw Error("{}", std::strerror(errno));
}

}  // namespace

SocketFile::SocketFile(std::filesystem::path path) : path_(std::move(path)) {
  lstat(path_.c_str(), &created_);
}

SocketFile::~SocketFile() {
  if (is_ours()) unlink(path_.c_str());
}

void SocketFile::set_mode(unsigned mode) const {
  if (is_ours()) chmod(path_.c_str(), mode);
}

bool SocketFile::is_ours() const {
  struct stat status {};
  return lstat(path_.c_str(), &status) == 0 && S_ISSOCK(status.st_mode) && status.st_dev == created_.st_dev &&
         status.st_ino == created_.st_ino;
}

bool set_option(const Descriptor& socket, int level, int name, int value) {
  return setsockopt(socket.get(), level, name, &value, sizeof value) == 0;
}

// Connections inherit these. Keepalive frees the place of a sender that has vanished within seven minutes.
void set_stream_options(const Descriptor& socket) {
  set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, 300);
  set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, 15);
  set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, 8);
}

BoundSocket bind_address(const SocketAddress& address, int type, bool ipv6_only) {
  Descriptor socket = open_socket(address.family(), type);
  if (type == SOCK_STREAM) set_stream_options(socket);
  if (address.family() == AF_INET6) set_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, ipv6_only ? 1 : 0);

  SocketAddress bound;
  socklen_t size = sizeof bound;
  if (bind(socket.get(), &address.any, address.size()) != 0 ||
      (type == SOCK_STREAM && listen(socket.get(), kListenBacklog) != 0) ||
      getsockname(socket.get(), &bound.any, &size) != 0) {
    const bool privileged = errno == EACCES && address.port() < 1024;
    throw Error("{}{}", std::strerror(errno),
                privileged ? "; a port below 1024 needs a socket unit or CAP_NET_BIND_SERVICE" : "");
  }
  return {std::move(socket), bound.port()};
}

BoundSocket bind_path(const std::filesystem::path& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.native().size() >= sizeof address.sun_path) {
    throw Error("the path of a socket holds at most {} bytes", sizeof address.sun_path - 1);
  }
  path.native().copy(address.sun_path, sizeof address.sun_path);
  remove_stale_socket(address);

  Descriptor socket = open_socket(AF_UNIX, SOCK_DGRAM);
  // The file takes the socket's mode, so nobody else can connect before the configured one is set.
  if (!set_option(socket, SOL_SOCKET, SO_PASSCRED, 1) || fchmod(socket.get(), 0600) != 0 ||
      bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    throw Error("{}", std::strerror(errno));
  }
  return {std::move(socket), 0, std::make_unique<SocketFile>(path)};
}

}  // namespace ratchetlog
