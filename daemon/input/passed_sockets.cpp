#include "daemon/input/passed_sockets.hpp"

#include <fcntl.h>
#include <sys/un.h>
#include <systemd/sd-daemon.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "schema/base/error.hpp"

namespace ratchetlog::input {
namespace {

PassedSocket examine_passed(int descriptor, std::string name) {
  PassedSocket socket{descriptor, std::move(name), sd_is_socket_inet(descriptor, 0, SOCK_STREAM, 1, 0) > 0};
  if (socket.is_stream || sd_is_socket_inet(descriptor, 0, SOCK_DGRAM, -1, 0) > 0) {
    socklen_t size = sizeof socket.address;
    if (getsockname(descriptor, &socket.address.any, &size) == 0) return socket;
  } else if (sd_is_socket(descriptor, AF_UNIX, SOCK_DGRAM, -1) > 0) {
    sockaddr_un address{};
    socklen_t size = sizeof address;
    getsockname(descriptor, reinterpret_cast<sockaddr*>(&address), &size);
    socket.path = std::string(address.sun_path, strnlen(address.sun_path, sizeof address.sun_path));
    if (!socket.path.empty()) return socket;
  }
  throw Error(
      "the socket {:?} from systemd is not a UDP port, a listening TCP port or a datagram socket's file",
      socket.name);
}

std::vector<PassedSocket> take_passed_sockets() {
  char** list = nullptr;
  const int count = sd_listen_fds_with_names(/*unset_environment=*/0, &list);
  if (count < 0) throw Error("cannot take the sockets from systemd: {}", std::strerror(-count));
  if (count == 0) return {};
  const std::vector<std::string> names(list, list + count);
  std::for_each(list, list + count, std::free);
  std::free(static_cast<void*>(list));

  std::vector<PassedSocket> sockets;
  sockets.reserve(names.size());
  int descriptor = SD_LISTEN_FDS_START;
  for (const std::string& name : names) sockets.push_back(examine_passed(descriptor++, name));
  return sockets;
}

bool is_any_address(const IpAddress& address) { return address == IpAddress{} || address == kMappedIpv4; }

}  // namespace

bool PassedSocket::serves(const ListenerConfig& listener) const {
  if (listener.uses_path()) {
    std::error_code absent;
    return listener.protocol == Protocol::kUnix && !path.empty() &&
           (listener.path == path || std::filesystem::weakly_canonical(listener.path, absent) == path);
  }
  if (!path.empty() || listener.is_stream() != is_stream || listener.port != address.port()) return false;
  return listener.host == "*" || std::ranges::count(resolve(listener.host, listener.port), address) > 0;
}

std::string PassedSocket::url() const {
  if (!path.empty()) return ListenerConfig{.protocol = Protocol::kUnix, .path = path}.url();
  Protocol protocol = is_stream ? Protocol::kTcp : Protocol::kUdp;
  for (const Protocol other : {Protocol::kTls, Protocol::kRelp, Protocol::kHttp}) {
    if (is_stream && name == name_of(other)) protocol = other;
  }
  const std::string host = is_any_address(address.ip()) ? "*" : format_address(address.ip());
  return ListenerConfig{.protocol = protocol, .host = host, .port = address.port()}.url();
}

BoundSocket PassedSocket::duplicate() const {
  Descriptor copy(fcntl(descriptor, F_DUPFD_CLOEXEC, 0));
  if (!copy || fcntl(copy.get(), F_SETFL, O_NONBLOCK) != 0) throw Error("{}", std::strerror(errno));
  if (is_stream) set_stream_options(copy);
  if (!path.empty()) set_option(copy, SOL_SOCKET, SO_PASSCRED, 1);
  return {.descriptor = std::move(copy), .port = address.port(), .passed = true};
}

const std::vector<PassedSocket>& passed_sockets() {
  static const std::vector<PassedSocket> sockets = take_passed_sockets();
  return sockets;
}

std::vector<const PassedSocket*> passed_sockets_for(const ListenerConfig& listener) {
  std::vector<const PassedSocket*> found;
  for (const PassedSocket& socket : passed_sockets()) {
    if (socket.serves(listener)) found.push_back(&socket);
  }
  return found;
}

}  // namespace ratchetlog::input
