// Posts events, one request at a time so that they stay in order. They are confirmed by a 2xx answer.
#include <algorithm>
#include <utility>

#include "daemon/net/http/client.hpp"
#include "daemon/output/forward/send/credentials.hpp"
#include "daemon/output/forward/send/http_answers.hpp"
#include "daemon/output/forward/send/sender.hpp"
#include "schema/base/clock.hpp"
#include "schema/base/duration.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog::forward {
namespace {

constexpr long kContentTooLarge = 413;

// Any other status is about the receiver or our credentials, and the same request may succeed later.
bool blames_contents(const HttpAnswer& answer) {
  return answer.status == 400 || answer.status == kContentTooLarge || answer.status == 422;
}

const char* content_type_of(Format format) {
  return format == Format::kOtlp  ? "Content-Type: application/x-protobuf"
         : format == Format::kHec ? "Content-Type: application/json"
                                  : "Content-Type: application/x-ndjson";
}

class HttpSender final : public Sender {
 public:
  HttpSender(const Settings& settings, Refusals& refusals) : settings_(settings), refusals_(refusals) {}

  void load_files() override {
    credentials_ = Credentials(settings_);
    client_ = std::make_unique<HttpClient>(settings_.tls.value_or(TlsClientSettings()));
  }

  void run(Outbox& outbox) override {
    while (clock_.since_boot() < retry_at_) outbox.wait(retry_at_ - clock_.since_boot());
    max_request_ = settings_.max_request;
    outbox.open();
    for (;; outbox.wait_for_events()) {
      std::optional<EventBatch> batch = outbox.take();
      if (!batch) continue;
      while (const auto later = batch->bytes.size() <= max_request_ / 2 ? outbox.take() : std::nullopt)
        batch->append(*later);
      for (std::size_t first = 0, end = 1; first < batch->items.size(); first = end++) {
        while (end < batch->items.size() && batch->events(first, end + 1).size() <= max_request_) ++end;
        deliver(*batch, first, end, outbox);
      }
    }
  }

 private:
  static constexpr std::size_t kLargeBody = 64 << 10;

  // Halves a refused request until the event at fault is alone.
  void deliver(const EventBatch& batch, std::size_t first, std::size_t end, Outbox& outbox) {
    const std::string_view body = batch.events(first, end);
    const std::int64_t first_seq = batch.items[first].seq;
    const std::int64_t last_seq = batch.items[end - 1].seq;
    const HttpAnswer answer = post(body, outbox);
    if (answer.is_success()) {
      if (settings_.format == Format::kOtlp) report_rejected(answer, first_seq, last_seq, outbox);
      return outbox.confirm_before(last_seq + 1);
    }
    if (end - first > 1) {
      if (answer.status == kContentTooLarge) max_request_ = std::min(max_request_, body.size() / 2);
      deliver(batch, first, (first + end) / 2, outbox);
      return deliver(batch, (first + end) / 2, end, outbox);
    }
    if (!post(refusals_.notice_for(first_seq, fmt::format("HTTP {}", answer.status)), outbox).is_success())
      throw Error("the receiver refuses every event: {}", summary_of(answer));
    refusals_.pass_over(first_seq, summary_of(answer), outbox);
  }

  // Throws Error unless the answer is a success, or blames the contents.
  HttpAnswer post(std::string_view body, Outbox& outbox) {
    HttpRequest request{.url = settings_.url,
                        .headers = credentials_.headers(),
                        .body = body,
                        .timeout = settings_.timeout,
                        .max_answer = (1 << 20) + 8 * body.size()};
    request.headers.emplace_back(content_type_of(settings_.format));
    // A server may hang up on a body that is too large before its answer is read. So after a failure we ask
    // first.
    request.headers.emplace_back(has_failed_ && body.size() > kLargeBody ? "Expect: 100-continue"
                                                                         : "Expect:");
    const bool had_failed = std::exchange(has_failed_, true);
    HttpAnswer answer = client_->send(request, outbox.cancelled());
    has_failed_ = had_failed && answer.status == kContentTooLarge;
    if (answer.is_success() || blames_contents(answer)) return answer;

    const Micros delay = read_retry_after(answer.headers["retry-after"], clock_.wall());
    retry_at_ = clock_.since_boot() + delay;
    throw Error("{}{}", summary_of(answer), delay > 0 ? "; asked to wait " + format_duration(delay) : "");
  }

  // OTLP forbids sending them again.
  void report_rejected(const HttpAnswer& answer, std::int64_t first_seq, std::int64_t last_seq,
                       Outbox& outbox) {
    const PartialSuccess partial = read_partial_success(answer.body);
    if (partial.rejected == 0) return;
    const std::int64_t count = std::min(partial.rejected, last_seq - first_seq + 1);
    refusals_.count_unnamed(count);
    outbox.report(fmt::format("{} of the records {} to {} were refused: {}", count, first_seq, last_seq,
                              summary_of({.status = answer.status, .body = partial.reason})));
  }

  std::string summary_of(HttpAnswer answer) const {
    if (answer.status == 401 || answer.status == 403)
      return fmt::format("HTTP {}; check the token and the client's certificate", answer.status);
    credentials_.hide_in(answer.body);
    return answer.summary();
  }

  const Settings& settings_;
  Refusals& refusals_;
  Clock clock_;
  Credentials credentials_;
  std::unique_ptr<HttpClient> client_;
  std::size_t max_request_ = 0;
  Micros retry_at_ = 0;
  bool has_failed_ = false;
};

}  // namespace

std::unique_ptr<Sender> make_http_sender(const Settings& settings, Refusals& refusals) {
  return std::make_unique<HttpSender>(settings, refusals);
}

}  // namespace ratchetlog::forward
