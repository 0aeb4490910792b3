// Syslog over UDP (RFC 5426). Nothing is acknowledged, but a host whose port is closed usually says so. An
// event is therefore confirmed only after some time without such a complaint.
#include <poll.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <deque>

#include "daemon/net/address.hpp"
#include "daemon/output/forward/send/sender.hpp"
#include "schema/base/clock.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog::forward {
namespace {

class UdpSender final : public Sender {
 public:
  explicit UdpSender(const Settings& settings) : settings_(settings) {}

  void run(Outbox& outbox) override {
    connect_to_next_address();
    unconfirmed_.clear();
    outbox.open();
    for (;;) {
      if (const std::optional<EventBatch> batch = outbox.take()) {
        for (std::size_t index = 0; index < batch->items.size(); ++index) {
          wait_for_turn(outbox);
          send_datagram(batch->event(index), outbox);
          note_sent(batch->items[index].seq);
        }
      }
      wait_and_confirm(!outbox.is_empty() ? 0 : unconfirmed_.empty() ? kHour : kGrain, outbox);
    }
  }

 private:
  static constexpr Micros kGrain = 50 * kMillisecond;
  static constexpr Micros kWaitAtStop = 200 * kMillisecond;
  static constexpr Micros kLongestBurst = 2 * kMillisecond;

  struct Sent {
    std::int64_t end_seq;
    Micros by;
  };

  [[noreturn]] void fail(int error) const {
    throw Error("cannot send to port {} of {}: {}", settings_.port, settings_.host, std::strerror(error));
  }

  // Of a name's several addresses, each attempt takes another.
  void connect_to_next_address() {
    const std::vector<SocketAddress> addresses = resolve(settings_.host, settings_.port);
    const SocketAddress& address = addresses.at(attempts_++ % addresses.size());
    socket_ = Descriptor(socket(address.family(), SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (!socket_ || connect(socket_.get(), &address.any, address.size()) != 0) fail(errno);
  }

  // A backlog that was sent at full speed would overflow the receiver's buffer.
  void wait_for_turn(Outbox& outbox) {
    turn_nanos_ = std::max(turn_nanos_, 1000 * (clock_.since_boot() - kLongestBurst));
    turn_nanos_ += 1000 * kSecond / settings_.rate;
    for (Micros left = 0; (left = turn_nanos_ / 1000 - clock_.since_boot()) > 0;)
      wait_and_confirm(left, outbox);
  }

  void send_datagram(std::string_view event, Outbox& outbox) const {
    while (send(socket_.get(), event.data(), event.size(), 0) < 0) {
      if (errno != EAGAIN && errno != EINTR) fail(errno);
      outbox.wait(kGrain, socket_.get(), POLLOUT);
    }
  }

  void note_sent(std::int64_t seq) {
    const Micros now = clock_.since_boot();
    if (unconfirmed_.empty() || unconfirmed_.back().by < now) unconfirmed_.push_back({seq, now + kGrain});
    unconfirmed_.back().end_seq = seq + 1;
  }

  void wait_and_confirm(Micros timeout, Outbox& outbox) {
    if (outbox.wait(timeout, socket_.get()) != 0) {
      int error = 0;
      socklen_t size = sizeof error;
      getsockopt(socket_.get(), SOL_SOCKET, SO_ERROR, &error, &size);
      fail(error);
    }
    const Micros delay =
        outbox.is_finished() ? std::min(settings_.confirm_after, kWaitAtStop) : settings_.confirm_after;
    for (; !unconfirmed_.empty() && unconfirmed_.front().by + delay <= clock_.since_boot();
         unconfirmed_.pop_front())
      outbox.confirm_before(unconfirmed_.front().end_seq);
  }

  const Settings& settings_;
  Clock clock_;
  Descriptor socket_;
  std::size_t attempts_ = 0;
  std::int64_t turn_nanos_ = 0;
  std::deque<Sent> unconfirmed_;
};

}  // namespace

std::unique_ptr<Sender> make_udp_sender(const Settings& settings) {
  return std::make_unique<UdpSender>(settings);
}

}  // namespace ratchetlog::forward
