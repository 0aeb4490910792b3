#include "daemon/input/socket/connection.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "daemon/input/http/http_exchange.hpp"

namespace ratchetlog::input {
namespace {

// What a sender that has finished writing may still hold in its kernel. Linux allows 4 MiB by default.
constexpr std::uint64_t kMostInFlight = 6 << 20;

constexpr Micros kQuiet = 250 * kMillisecond;
constexpr Micros kGrace = 2 * kSecond;

// One buffer serves all connections, because each is done with it before the next reads.
std::array<char, 64 << 10>& read_buffer() {
  thread_local std::array<char, 64 << 10> buffer;
  return buffer;
}

}  // namespace

Connection::Connection(InputContext& context, ConnectionPool& pool, Descriptor socket, std::string peer,
                       std::shared_ptr<ListenerPolicy> policy)
    : context_(context),
      pool_(pool),
      socket_(std::move(socket)),
      watch_(context.loop, socket_.get(), [this] { on_ready(); }),
      timer_(context.loop, [this] { on_timer(); }),
      protocols_(context.sink, std::move(policy), std::move(peer), context.limits.max_message),
      phase_began_(loop_time(context.loop)) {}

void Connection::start(ConnectionPool::Place place) {
  place_ = place;
  if (place->proxy) proxy_header_ = std::make_unique<ProxyHeader>();
  const Exchange::Send send = [alive = weak_from_this(), this](std::string_view reply) {
    if (const auto self = alive.lock()) send_reply(reply);
  };
  const ListenerConfig& config = protocols_.policy().config();
  if (config.uses_http()) {
    protocols_.hand_to(open_http_exchange(context_, send));
  } else if (config.protocol == Protocol::kSaots) {
    if (!context_.open_device_exchange) return expel(cause::kNotAllowed);
    protocols_.hand_to(context_.open_device_exchange(send));
  }
  on_timer();
}

void Connection::send_reply(std::string_view reply) {
  if (phase_ == Phase::kClosed) return;
  protocols_.reply(reply);
  if (is_receiving_) return;
  mute(false);
  advance();
  stop_if_over();
}

void Connection::on_ready() {
  const auto self = shared_from_this();
  if (is_reading()) {
    flush();
    if (protocols_.answers_when_full() && !context_.sink.has_room())
      return context_.scheduler.serve_now(*this);
    return context_.scheduler.wake(*this);
  }
  if (phase_ == Phase::kParting && !sender_ended_) {
    const ssize_t got = recv(socket_.get(), read_buffer().data(), read_buffer().size(), 0);
    sender_ended_ = got == 0 || (got < 0 && errno != EAGAIN);
  }
  advance();
}

std::uint64_t Connection::read_some() {
  if (!is_reading() || protocols_.is_paused()) return 0;
  const ssize_t got = recv(socket_.get(), read_buffer().data(), read_buffer().size(), 0);
  if (got > 0) {
    consume({read_buffer().data(), static_cast<std::size_t>(got)});
    return static_cast<std::uint64_t>(got);
  }
  if (got == 0 || errno != EAGAIN) {
    sender_ended_ = true;
    stop_reading();
  }
  return 0;
}

// False if no bytes are left for the protocols.
bool Connection::pass_proxy_header(std::string_view& bytes) {
  proxy_header_->feed(bytes);
  if (proxy_header_->state() == ProxyHeader::State::kInvalid) {
    expel(cause::kProxyFailure);
    return false;
  }
  // A health check ends here, and is not judged as a sender.
  if (bytes.empty()) return false;

  const std::optional<SocketAddress> client = std::exchange(proxy_header_, nullptr)->client();
  if (client) {
    std::string peer;
    client->write_to(peer);
    protocols_.set_peer(fmt::format("{} proxy={}", peer, format_address(place_->host)));
  }
  const auto refusal = pool_.readmit(place_, client ? client->ip() : place_->host, protocols_.policy());
  if (refusal) expel(*refusal);
  return !refusal;
}

void Connection::consume(std::string_view bytes) {
  if (proxy_header_ && !pass_proxy_header(bytes)) return;
  is_receiving_ = true;
  protocols_.receive(bytes);
  is_receiving_ = false;
  if (protocols_.relp() != nullptr) await_durability();
  flush();
  pool_.note_input(place_, protocols_.buffered());
  if (phase_ == Phase::kClosed) return;

  grace_bytes_ -= std::min<std::uint64_t>(grace_bytes_, bytes.size());
  if (protocols_.is_paused()) mute(true);
  stop_if_over();
  if (phase_ == Phase::kDismissed && grace_bytes_ == 0) stop_reading();
}

void Connection::stop_if_over() {
  if (!is_reading() || !protocols_.over()) return;
  if (const auto fault = protocols_.fault()) context_.refuse(fault->cause, protocols_.peer(), fault->detail);
  stop_reading();
}

void Connection::await_durability() {
  RelpSession& relp = *protocols_.relp();
  if (!relp.hold_replies()) return;
  if (relp.unacknowledged() == 0 && relp.held() == 1) return protocols_.reply(relp.release());

  context_.sink.when_durable([this, alive = weak_from_this()] {
    const auto self = alive.lock();
    if (!self || phase_ == Phase::kClosed) return;
    protocols_.reply(protocols_.relp()->release());
    advance();
  });
  if (relp.sender_may_be_waiting()) context_.sink.hurry();
}

std::uint64_t Connection::queued_bytes() const {
  int queued = 0;
  ioctl(socket_.get(), FIONREAD, &queued);
  return static_cast<std::uint64_t>(queued);
}

std::uint64_t Connection::backlog() {
  return is_reading() && has_input(socket_.get()) ? queued_bytes() + kMostInFlight : 0;
}

// One that answers when the sink is full must hear of its input then, too.
void Connection::mute(bool muted) {
  if (is_reading()) watch_.want_input(!protocols_.is_paused() && (!muted || protocols_.answers_when_full()));
}

bool Connection::in_handshake() const {
  return (proxy_header_ && proxy_header_->state() != ProxyHeader::State::kComplete) ||
         protocols_.in_handshake();
}

void Connection::on_timer() {
  const auto self = shared_from_this();
  const Micros now = loop_time(context_.loop);
  const auto idle_timeout = context_.limits.idle_timeout;
  Micros deadline = now;
  if (phase_ == Phase::kDismissed) {
    deadline = std::min(phase_began_ + kGrace, std::max(phase_began_, place_->last_active) + kQuiet);
  } else if (phase_ != Phase::kOpen) {
    return close();
  } else if (in_handshake()) {
    deadline = phase_began_ + context_.limits.handshake_timeout;
    if (idle_timeout) deadline = std::min(deadline, place_->last_active + *idle_timeout);
  } else if (idle_timeout) {
    deadline = place_->last_active + *idle_timeout;
  } else {
    return;
  }

  if (now < deadline) return timer_.start(deadline - now);
  if (has_input(socket_.get())) {
    // The wait is this side's doing, so a handshake gets its time again.
    if (phase_ == Phase::kOpen && !context_.sink.has_room()) phase_began_ = now;
    return timer_.start(kQuiet);
  }
  if (phase_ == Phase::kDismissed) return stop_reading();
  expel(in_handshake() ? cause::kSlowHandshake : cause::kIdle);
}

void Connection::dismiss() {
  if (phase_ != Phase::kOpen) return;
  phase_ = Phase::kDismissed;
  phase_began_ = loop_time(context_.loop);
  grace_bytes_ = queued_bytes() + kMostInFlight;
  // A bare FIN tells the sender to go. Any other goodbye must wait: data sent to a socket that its
  // program has closed makes that kernel throw away what it had yet to send.
  if (protocols_.is_one_way()) shutdown(socket_.get(), SHUT_WR);
  timer_.start(kQuiet);
}

void Connection::stop_reading() {
  phase_ = Phase::kSettling;
  timer_.stop();
  watch_.want_input(false);
  protocols_.finish();
  if (protocols_.relp() != nullptr && protocols_.relp()->held() > 0) context_.sink.hurry();
  advance();
}

void Connection::advance() {
  if (phase_ == Phase::kSettling && !protocols_.owes_reply()) {
    phase_ = Phase::kParting;
    protocols_.say_goodbye();
    // Some HTTP clients read a refusal only once they have sent their whole body.
    const bool may_be_sending = protocols_.policy().config().uses_http() && protocols_.over();
    timer_.start(may_be_sending || protocols_.output().size() > read_buffer().size() ? kGrace : kQuiet);
  }
  flush();
  pool_.note_buffered(place_, protocols_.buffered());
  if (phase_ != Phase::kParting) return;

  if (protocols_.output().empty()) {
    if (sender_ended_ || (!protocols_.acknowledges() && !protocols_.over())) return close();
    shutdown(socket_.get(), SHUT_WR);
  }
  watch_.want_input(!sender_ended_);
}

void Connection::flush() {
  std::string& output = protocols_.output();
  if (output.empty()) return;
  const ssize_t sent = send(socket_.get(), output.data(), output.size(), MSG_NOSIGNAL);
  if (sent >= 0) output.erase(0, static_cast<std::size_t>(sent));
  // A sender that no longer listens may still have input queued here, so an error ends nothing.
  if (output.empty() || (sent < 0 && errno != EAGAIN)) std::string().swap(output);
  watch_.want_output(!output.empty());
}

void Connection::expel(std::string_view cause) {
  context_.refuse(cause, protocols_.peer());
  close();
}

void Connection::close() {
  if (phase_ == Phase::kClosed) return;
  if (phase_ != Phase::kParting) {
    protocols_.say_goodbye();
    flush();
  }
  phase_ = Phase::kClosed;
  pool_.remove(place_);
  protocols_.finish();
  // A RELP sender or a device will send it again. For the others, it is gone.
  if (!protocols_.acknowledges() && !protocols_.over() && !in_handshake()) {
    if (const std::uint64_t unread = queued_bytes(); unread > 0) {
      context_.sink.count_dropped(cause::kUnread, 1);
      context_.explain(cause::kUnread, protocols_.peer(), fmt::format("{} bytes", unread));
    }
  }
}

}  // namespace ratchetlog::input
