#include "daemon/output/forward/send/connection.hpp"

#include <linux/sockios.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "daemon/net/address.hpp"
#include "schema/base/clock.hpp"
#include "schema/base/duration.hpp"

namespace ratchetlog::forward {
namespace {

// The probes find a receiver that has vanished, and keep a firewall from forgetting an idle connection.
void set_tcp_options(int socket, Micros timeout) {
  const auto set = [socket](int level, int name, int value) {
    setsockopt(socket, level, name, &value, sizeof value);
  };
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  set(IPPROTO_TCP, TCP_USER_TIMEOUT, static_cast<int>(timeout / kMillisecond));
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 30);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 10);
}

// Gives errno's value.
int connect_within(int socket, const SocketAddress& address, Micros timeout, Outbox& outbox) {
  if (connect(socket, &address.any, address.size()) != 0 && errno != EINPROGRESS) return errno;
  const Clock clock;
  const Micros deadline = clock.since_boot() + timeout;
  while (outbox.wait(deadline - clock.since_boot(), socket, POLLOUT) == 0) {
    if (clock.since_boot() >= deadline) return ETIMEDOUT;
  }
  int error = 0;
  socklen_t size = sizeof error;
  if (getsockopt(socket, SOL_SOCKET, SO_ERROR, &error, &size) != 0) return errno;
  // While nothing listens on a local port, the kernel may give it to us, and connect us to ourselves.
  SocketAddress own;
  size = sizeof own;
  return error == 0 && getsockname(socket, &own.any, &size) == 0 && own == address ? ECONNREFUSED : error;
}

Descriptor connect_to_receiver(const Settings& settings, Outbox& outbox) {
  int error = EADDRNOTAVAIL;
  for (const SocketAddress& address : resolve(settings.host, settings.port)) {
    Descriptor attempt(socket(address.family(), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    error = attempt ? connect_within(attempt.get(), address, settings.timeout, outbox) : errno;
    if (error != 0) continue;
    set_tcp_options(attempt.get(), settings.timeout);
    return attempt;
  }
  throw Error("cannot connect to port {} of {}: {}", settings.port, settings.host, std::strerror(error));
}

// EPIPE follows a close in order.
void throw_if_lost(int error) {
  if (error != 0 && error != EPIPE) throw ConnectionLost("the connection was lost: {}", std::strerror(error));
}

}  // namespace

Connection::Connection(const Settings& settings, const std::optional<TlsClientContext>& tls, Outbox& outbox)
    : outbox_(outbox), socket_(connect_to_receiver(settings, outbox)) {
  if (tls) shake_hands(settings, *tls);
}

void Connection::shake_hands(const Settings& settings, const TlsClientContext& tls) {
  const TlsStream& stream = tls_.emplace(tls, settings.host, unsent_);
  const Clock clock;
  const Micros deadline = clock.since_boot() + settings.timeout;
  while (!stream.established()) {
    if (clock.since_boot() >= deadline)
      throw Error("no TLS handshake within {}; does the receiver speak TLS?",
                  format_duration(settings.timeout));
    if (!exchange(deadline - clock.since_boot(), [](std::string_view) {}))
      throw Error("the receiver closed the connection during the TLS handshake");
  }
}

void Connection::write(std::string_view bytes) {
  if (tls_) return tls_->write(bytes);
  unsent_ += bytes;
}

void Connection::finish_writing() {
  if (tls_) tls_->close();
  is_finishing_ = true;
  if (!has_unsent()) shutdown(socket_.get(), SHUT_WR);
}

bool Connection::exchange(Micros timeout, const TakeBytes& take) {
  const bool had_unsent = has_unsent();
  const int send_error = had_unsent ? send_some() : 0;
  const int events = has_unsent() ? POLLIN | POLLOUT : POLLIN;
  const int ready = outbox_.wait(had_unsent && !has_unsent() ? 0 : timeout, socket_.get(), events);
  // What the receiver said last, such as a TLS alert, tells more than the error does.
  const bool is_open = (ready & ~POLLOUT) == 0 || receive_some(take);
  throw_if_lost(send_error);
  return is_open && send_error == 0;
}

// Gives errno's value.
int Connection::send_some() {
  const ssize_t size =
      send(socket_.get(), unsent_.data() + unsent_start_, unsent_.size() - unsent_start_, MSG_NOSIGNAL);
  if (size < 0) return errno == EAGAIN || errno == EINTR ? 0 : errno;
  sent_ += static_cast<std::size_t>(size);
  unsent_start_ += static_cast<std::size_t>(size);
  if (unsent_start_ < unsent_.size()) return 0;
  unsent_.clear();
  unsent_start_ = 0;
  if (is_finishing_) shutdown(socket_.get(), SHUT_WR);
  return 0;
}

bool Connection::receive_some(const TakeBytes& take) {
  std::array<char, 64 << 10> buffer;
  const ssize_t size = recv(socket_.get(), buffer.data(), buffer.size(), 0);
  if (size < 0 && (errno == EAGAIN || errno == EINTR)) return true;
  if (size < 0) throw_if_lost(errno);
  if (size <= 0) return false;
  const std::string_view bytes(buffer.data(), static_cast<std::size_t>(size));
  if (!tls_) {
    take(bytes);
    return true;
  }
  tls_->feed(bytes, take);
  if (!tls_->fault().empty()) throw Error("TLS failed: {}", tls_->fault());
  // Only the end of the connection itself shows that the receiver has read all that came.
  return !tls_->over() || is_finishing_;
}

std::uint64_t Connection::acknowledged() const {
  int waiting = 0;
  ioctl(socket_.get(), SIOCOUTQ, &waiting);
  return sent_ - std::min(sent_, static_cast<std::uint64_t>(waiting));
}

}  // namespace ratchetlog::forward
