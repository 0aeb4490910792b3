// Syslog over RELP. An event is confirmed by the receiver's reply to it.
#include <deque>
#include <utility>

#include "daemon/output/forward/send/connection.hpp"
#include "daemon/output/forward/send/relp_client.hpp"
#include "daemon/output/forward/send/sender.hpp"
#include "schema/base/clock.hpp"
#include "schema/base/duration.hpp"
#include "schema/base/escape.hpp"
#include "version.hpp"

namespace ratchetlog::forward {
namespace {

// One connection, from its `open` on. Every call throws Error.
class RelpConnection {
 public:
  using TakeReply = std::function<void(std::string_view)>;

  RelpConnection(const Settings& settings, const std::optional<TlsClientContext>& tls, Outbox& outbox)
      : timeout_(settings.timeout), connection_(settings, tls, outbox) {
    const std::string reply =
        ask("open", "relp_version=0\nrelp_software=ratchetlog," RATCHETLOG_VERSION "\ncommands=syslog");
    if (!RelpClient::is_success(reply))
      throw Error("the receiver refused the RELP session: {}", printable(reply));
  }

  // Requires that all commands are answered. Waits for the reply.
  std::string ask(std::string_view command, std::string_view data) {
    queue(command, data);
    std::string reply;
    while (client_.unanswered() > 0) {
      if (!exchange([&](std::string_view text) { reply = text; })) break;
    }
    return reply;
  }

  void queue(std::string_view command, std::string_view data) {
    if (client_.unanswered() == 0) heard_at_ = clock_.since_boot();
    client_.append_command(frames_, command, data);
  }

  // False if the receiver has closed with nothing unanswered.
  bool exchange(const TakeReply& take_reply) {
    connection_.write(frames_);
    frames_.clear();
    const std::size_t before = client_.unanswered();
    const Micros timeout = before > 0 ? heard_at_ + timeout_ - clock_.since_boot() : kHour;
    if (timeout <= 0) throw Error("no RELP reply within {}", format_duration(timeout_));
    const bool is_open = connection_.exchange(timeout, [&](std::string_view bytes) {
      client_.feed(bytes, take_reply);
    }) && !client_.server_closes();
    if (client_.unanswered() < before) heard_at_ = clock_.since_boot();
    if (!is_open && client_.unanswered() > 0) throw Error("the receiver closed the connection");
    return is_open;
  }

  bool has_unsent() const { return connection_.has_unsent(); }

 private:
  const Micros timeout_;
  Clock clock_;
  Connection connection_;
  RelpClient client_;
  std::string frames_;
  Micros heard_at_ = 0;
};

class RelpSender final : public Sender {
 public:
  RelpSender(const Settings& settings, Refusals& refusals) : settings_(settings), refusals_(refusals) {}

  void load_files() override {
    if (settings_.tls) tls_.emplace(*settings_.tls);
  }

  // A receiver may close a connection that is idle. The next one is made when there is something to send.
  void run(Outbox& outbox) override {
    for (;; outbox.wait_for_events(), load_files()) {
      RelpConnection connection(settings_, tls_, outbox);
      outbox.open();
      send_until_closed(connection, outbox);
    }
  }

 private:
  // No batch is begun while this many events are unanswered. A receiver that syncs before it replies needs
  // many.
  static constexpr std::size_t kWindow = 8192;

  void send_until_closed(RelpConnection& connection, Outbox& outbox) {
    std::deque<std::int64_t> unanswered;
    std::int64_t confirmed = outbox.confirmed_before();
    const RelpConnection::TakeReply take_reply = [&](std::string_view reply) {
      const std::int64_t seq = unanswered.front();
      unanswered.pop_front();
      if (RelpClient::is_success(reply)) {
        confirmed = seq + 1;
        return;
      }
      outbox.confirm_before(seq);
      refused_once_ = seq;
      throw Error("record {} was refused: {}", seq, printable(reply));
    };

    do {
      const bool has_room = unanswered.size() < kWindow && !connection.has_unsent();
      while (const std::optional<EventBatch> batch = has_room ? outbox.take() : std::nullopt) {
        std::size_t index = 0;
        if (unanswered.empty() && batch->items.front().seq == refused_once_) {
          send_alone(connection, batch->items.front().seq, batch->event(index++), outbox);
          confirmed = outbox.confirmed_before();
        }
        for (; index < batch->items.size(); ++index) {
          connection.queue("syslog", batch->event(index));
          unanswered.push_back(batch->items[index].seq);
        }
        if (unanswered.size() >= kWindow) break;
      }
      outbox.confirm_before(confirmed);
    } while (connection.exchange(take_reply));
    outbox.confirm_before(confirmed);
  }

  // With nothing behind it, so that a notice can take its place.
  void send_alone(RelpConnection& connection, std::int64_t seq, std::string_view event, Outbox& outbox) {
    const std::string reply = connection.ask("syslog", event);
    if (RelpClient::is_success(reply)) return outbox.confirm_before(seq + 1);
    if (!RelpClient::is_success(connection.ask("syslog", refusals_.notice_for(seq, "a RELP error"))))
      throw Error("the receiver refuses every event: {}", printable(reply));
    refusals_.pass_over(seq, printable(reply), outbox);
  }

  const Settings& settings_;
  Refusals& refusals_;
  std::optional<TlsClientContext> tls_;
  std::optional<std::int64_t> refused_once_;
};

}  // namespace

std::unique_ptr<Sender> make_relp_sender(const Settings& settings, Refusals& refusals) {
  return std::make_unique<RelpSender>(settings, refusals);
}

}  // namespace ratchetlog::forward
