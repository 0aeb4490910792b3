// Syslog over TCP (RFC 6587) and TLS (RFC 5425).
#include <utility>

#include "daemon/output/forward/send/connection.hpp"
#include "daemon/output/forward/send/sender.hpp"
#include "daemon/output/forward/send/tcp_window.hpp"
#include "schema/base/clock.hpp"
#include "schema/base/decimal.hpp"

namespace ratchetlog::forward {
namespace {

class TcpSender final : public Sender {
 public:
  explicit TcpSender(const Settings& settings) : settings_(settings) {}

  void load_files() override {
    if (settings_.tls) tls_.emplace(*settings_.tls);
  }

  // A receiver may close a connection that is idle. The next one is made when there is something to send.
  void run(Outbox& outbox) override {
    for (;; outbox.wait_for_events(), load_files()) {
      Connection connection(settings_, tls_, outbox);
      TcpWindow window(settings_.confirm_after, settings_.resend);
      outbox.open();
      try {
        send_until_closed(connection, window, outbox);
      } catch (const ConnectionLost&) {
        seal_to_resend_ = window.first_doubted_seal(clock_.since_boot());
        throw;
      }
    }
  }

  std::optional<std::int64_t> take_seal_to_resend() override {
    return std::exchange(seal_to_resend_, std::nullopt);
  }

 private:
  // Acknowledgements wake nobody, so they are looked for this often.
  static constexpr Micros kBetweenChecks = 50 * kMillisecond;

  void send_until_closed(Connection& connection, TcpWindow& window, Outbox& outbox) {
    std::int64_t end_seq = outbox.confirmed_before();
    bool is_finishing = false;
    for (;;) {
      // What comes after our half is closed must wait for the next connection, or the close would confirm it.
      const auto can_write = [&] { return !is_finishing && !connection.has_unsent(); };
      if (const std::optional<EventBatch> batch = can_write() ? outbox.take() : std::nullopt) {
        connection.write(framed(*batch));
        end_seq = batch->end_seq();
        window.add(batch->seal, end_seq, connection.written(), clock_.since_boot());
      } else if (!is_finishing && outbox.is_finished() && outbox.is_empty() && window.is_acknowledged()) {
        connection.finish_writing();
        is_finishing = true;
      }
      // Asked first, as the kernel also counts what a reset has thrown away.
      const std::uint64_t acknowledged = connection.acknowledged();
      const bool has_work = can_write() && !outbox.is_empty();
      const Micros timeout = has_work ? 0 : window.is_confirmed() ? kHour : kBetweenChecks;
      if (!connection.exchange(timeout, [](std::string_view) {})) break;
      if (const auto confirmed = window.advance(acknowledged, clock_.since_boot()))
        outbox.confirm_before(*confirmed);
    }
    // A receiver that closes in order, after we have, has read everything.
    if (!is_finishing && !window.is_confirmed()) throw Error("the receiver closed the connection");
    outbox.confirm_before(end_seq);
  }

  std::string_view framed(const EventBatch& batch) {
    frames_.clear();
    for (std::size_t index = 0; index < batch.items.size(); ++index) {
      const std::string_view event = batch.event(index);
      if (settings_.frames_by_line) {
        frames_.append(event) += '\n';
      } else {
        append_decimal(frames_, "", event.size());
        (frames_ += ' ') += event;
      }
    }
    return frames_;
  }

  const Settings& settings_;
  Clock clock_;
  std::optional<TlsClientContext> tls_;
  std::string frames_;
  std::optional<std::int64_t> seal_to_resend_;
};

}  // namespace

std::unique_ptr<Sender> make_tcp_sender(const Settings& settings) {
  return std::make_unique<TcpSender>(settings);
}

}  // namespace ratchetlog::forward
