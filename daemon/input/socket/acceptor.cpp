#include "daemon/input/socket/acceptor.hpp"

#include <cerrno>

#include "daemon/net/bind.hpp"

namespace ratchetlog::input {
namespace {

constexpr int kAcceptsPerTurn = 256;
constexpr std::size_t kLongLine = 64;

}  // namespace

Acceptor::Acceptor(InputContext& context, ConnectionPool& pool, Descriptor socket,
                   std::shared_ptr<ListenerPolicy> policy)
    : scheduler_(context.scheduler),
      pool_(pool),
      socket_(std::move(socket)),
      policy_(std::move(policy)),
      watch_(context.loop, socket_.get(), [this] { accept_some(pace()); }),
      retry_(context.loop, [this] { watch_.want_input(true); }) {}

void Acceptor::catch_up(Sources& /*sources*/) { accept_some(kListenBacklog + 1); }

void Acceptor::retire() {
  accept_some(kListenBacklog + 1);
  pool_.reconsider(*this, nullptr);
}

void Acceptor::reconfigure(std::shared_ptr<ListenerPolicy> policy) {
  // Those who are waiting connected to the old protocol.
  if (policy->config().protocol != policy_->config().protocol) accept_some(kListenBacklog + 1);
  policy_ = std::move(policy);
  pool_.reconsider(*this, policy_);
}

// After a restart every sender connects at once. Starting all their handshakes before finishing any would
// exhaust the memory for them, so they wait in the kernel's queue, where they cost nothing.
int Acceptor::pace() const {
  return policy_->tls() && scheduler_.waiting() > kLongLine ? 1 : kAcceptsPerTurn;
}

void Acceptor::accept_some(int most) {
  for (; most > 0; --most) {
    SocketAddress sender;
    socklen_t size = sizeof sender;
    Descriptor socket(accept4(socket_.get(), &sender.any, &size, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (socket) {
      pool_.admit(std::move(socket), sender, *this, policy_);
    } else if (errno == EAGAIN) {
      return;
    } else if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) {
      // The connection stays queued and the socket readable, so watching it now would spin.
      watch_.want_input(false);
      return retry_.start(100 * kMillisecond);
    }
  }
}

std::shared_ptr<Listener> open_stream_listener(ListenerParts parts) {
  return std::make_shared<Acceptor>(parts.context, parts.connections, std::move(parts.socket.descriptor),
                                    std::move(parts.policy));
}

}  // namespace ratchetlog::input
