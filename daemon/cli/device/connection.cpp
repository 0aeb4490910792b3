#include "daemon/cli/device/connection.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <cstring>
#include <memory>

#include "schema/base/clock.hpp"
#include "schema/base/codecs.hpp"

namespace ratchetlog::device {
namespace {

// A server that has lost power closes nothing, so a silence this long ends the attempt.
constexpr Micros kLongestSilence = 30 * kSecond;

}  // namespace

ServerConnection::ServerConnection(std::string_view url) : port_(std::to_string(kSaotsPort)) {
  std::string_view rest = url.substr(url.starts_with("saots://") ? 8 : 0);
  if (rest.ends_with('/')) rest.remove_suffix(1);
  if (const std::size_t colon = rest.rfind(':'); colon != std::string_view::npos && !rest.ends_with(']')) {
    port_ = rest.substr(colon + 1);
    rest = rest.substr(0, colon);
  }
  const bool bracketed = rest.starts_with('[') && rest.ends_with(']');
  host_ = bracketed ? rest.substr(1, rest.size() - 2) : rest;
  const std::int64_t port = parse_count(port_).value_or(0);
  if (host_.empty() || host_.find_first_of(bracketed ? "/" : "/:") != std::string::npos || port < 1 ||
      port > 65535)
    throw Error("--server: {:?} is not like saots://logs.example.org:{}", url, kSaotsPort);
}

void ServerConnection::await(short event) const {
  pollfd watched{socket_.get(), event, 0};
  const Micros left = std::clamp<Micros>(deadline_ - Clock().since_boot(), 0, kLongestSilence);
  if (left == 0 || poll(&watched, 1, static_cast<int>(left / kMillisecond) + 1) == 0)
    throw NoAnswer("no answer in time");
}

void ServerConnection::connect() {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int failure = getaddrinfo(host_.c_str(), port_.c_str(), &hints, &found))
    throw NoAnswer("{}: {}", host_, gai_strerror(failure));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);

  int failure = 0;
  for (const addrinfo* each = found; each != nullptr; each = each->ai_next) {
    socket_ = Descriptor(socket(each->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    // This bounds connect(), so that one dead address leaves time for the next.
    const Micros limit = std::clamp(deadline_ - Clock().since_boot(), kMillisecond, 5 * kSecond);
    const timeval timeout{limit / kSecond, limit % kSecond};
    setsockopt(socket_.get(), SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    const int on = 1;
    setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (::connect(socket_.get(), each->ai_addr, each->ai_addrlen) == 0) return;
    failure = errno == EINPROGRESS ? ETIMEDOUT : errno;
  }
  throw NoAnswer("{} port {}: {}", host_, port_, std::strerror(failure));
}

void ServerConnection::receive(Buffer& reply, std::size_t size) const {
  std::array<std::uint8_t, 16384> chunk;
  while (reply.size() < size) {
    await(POLLIN);
    const ssize_t got =
        recv(socket_.get(), chunk.data(), std::min(chunk.size(), size - reply.size()), MSG_DONTWAIT);
    if (got < 0 && (errno == EAGAIN || errno == EINTR)) continue;
    if (got <= 0) throw NoAnswer("{}", got == 0 ? "the server hung up" : std::strerror(errno));
    reply.insert(reply.end(), chunk.begin(), chunk.begin() + got);
  }
}

DeviceReply ServerConnection::exchange(Bytes request, Micros deadline) {
  deadline_ = deadline;
  try {
    if (!socket_) connect();
    while (!request.empty()) {
      await(POLLOUT);
      const ssize_t sent = send(socket_.get(), request.data(), request.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
      if (sent < 0 && errno != EAGAIN && errno != EINTR) throw NoAnswer("{}", std::strerror(errno));
      request = request.subspan(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
    }
    Buffer bytes;
    receive(bytes, DeviceReply::kHeaderSize);
    receive(bytes, DeviceReply::announced_size(bytes).value_or(0));
    std::optional<DeviceReply> reply = DeviceReply::decode(bytes);
    if (!reply) throw NoAnswer("the answer is not SAOTS");
    return std::move(*reply);
  } catch (const NoAnswer&) {
    hang_up();
    throw;
  }
}

}  // namespace ratchetlog::device
