#include "daemon/input/http/http_exchange.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "daemon/input/http/admission.hpp"
#include "daemon/input/http/gzip.hpp"
#include "daemon/input/http/journal_upload.hpp"
#include "daemon/net/http/server_session.hpp"

namespace ratchetlog::input {
namespace {

constexpr std::size_t kLongestHttpHead = 16 << 10;
constexpr std::size_t kLeastStagedText = 32 << 20;

// Each takes the sealing thread a pass over its batch.
constexpr std::size_t kMostProofs = 100;

// A full queue usually has room again within milliseconds, and a refusal would cost the sender a second.
constexpr Micros kLongestWaitForRoom = kSecond;
constexpr Micros kLongestWaitForFullDisk = 5 * kSecond;

// A request must end, or grow by this much, in each such time.
constexpr Micros kProgressInterval = 30 * kSecond;
constexpr std::size_t kLeastProgress = 64 << 10;

HttpRefusal no_room_refusal() { return {503, "the log cannot take records just now"}; }

class HttpExchange final : public Exchange,
                           public std::enable_shared_from_this<HttpExchange>,
                           HttpSession::Owner {
 public:
  HttpExchange(InputContext& context, Send send)
      : context_(context),
        sink_(context.sink),
        send_(std::move(send)),
        session_(*this, kLongestHttpHead),
        timer_(context.loop, [this] { resume(answered_, [this] { on_timer(); }); }) {}

  void feed(std::string_view bytes, ListenerPolicy& policy, std::string_view peer) override {
    if (policy_.get() != &policy) adopt(policy);
    if (connection_peer_.empty()) connection_peer_ = peer;
    progress_ += bytes.size();
    session_.feed(bytes);
    settle();
  }

  bool knows_sender() const override { return has_spoken_; }
  bool owes_reply() const override { return session_.state() == State::kAwaitingAnswer; }
  const std::optional<ProtocolFault>& fault() const override { return fault_; }
  bool over() const override { return session_.state() == State::kOver; }
  bool is_paused() const override { return session_.has_unread(); }
  bool answers_when_full() const override { return !upload_; }

  std::size_t buffered() const override {
    return session_.buffered() + request_.body.size() + (upload_ ? upload_->buffered() : 0);
  }

  std::string goodbye() override {
    if (session_.state() == State::kInBody || owes_reply())
      answer(refusal_response(endpoint_, {503, "the connection has to close; send the request again"}));
    return std::exchange(output_, {});
  }

 private:
  using State = HttpSession::State;
  using Seqs = RecordSink::Seqs;
  enum class Wait { kSender, kRoom, kDisk };

  // A request may outlast its token.
  void adopt(ListenerPolicy& policy) {
    policy_ = policy.shared_from_this();
    if (session_.state() == State::kInBody) refusing([&] { admit_request(request_, endpoint_, *policy_); });
  }

  void on_head(ServerRequest request) override {
    has_spoken_ = true;
    request_ = std::move(request);
    endpoint_ = endpoint_of(request_);
    refusing([&] {
      admission_ = admit_request(request_, endpoint_, *policy_);
      peer_ =
          admission_.sender.empty() ? connection_peer_ : connection_peer_ + " sender=" + admission_.sender;
      if (!admission_.has_records) return;
      if (endpoint_ == Endpoint::kUpload && !admission_.is_packed) {
        upload_.emplace(JournalExportReader::Origin::kUpload, context_.limits.max_message);
        return timer_.stop();
      }
      check_size(request_.length.value_or(0));
      // The parser of JSON needs a little more.
      request_.body.reserve(request_.length.value_or(0) + 128);
    });
  }

  void on_body(std::string_view part) override {
    refusing([&] {
      if (!admission_.has_records) return;
      if (!upload_) check_size(request_.body.size() + part.size());
      request_.body += part;
      if (upload_) deliver_upload();
    });
  }

  void on_end() override {
    refusing([&] {
      if (upload_) return deliver_upload();
      if (request_.method == "OPTIONS") return answer({200, {{"Allow", "POST, OPTIONS"}}});
      if (*context_.is_stalled && !sink_.has_room()) throw no_room_refusal();
      wait_for(Wait::kRoom, kLongestWaitForRoom);
      deliver_or_wait();
    });
  }

  void send(std::string_view bytes) override { output_ += bytes; }

  void check_size(std::uint64_t size) const {
    const std::size_t limit = policy_->config().max_body;
    if (size > limit) throw HttpRefusal(413, fmt::format("the body is over {} bytes", limit));
  }

  Record blank_record() const {
    return {.received_at = sink_.now(),
            .transport = traits_of(policy_->config().protocol).transport,
            .peer = peer_};
  }

  // A head is read even when there is no room, and some of its body with it. That must wait here, or one
  // upload after another would fill the queue without limit.
  void deliver_upload() try {
    if (wait_ == Wait::kRoom) return;
    if (!request_.body.empty() && !sink_.has_room()) {
      wait_ = Wait::kRoom;
      return sink_.when_room(later([this] {
        wait_ = Wait::kSender;
        deliver_upload();
      }));
    }
    const Record blank = blank_record();
    const JournalExportReader::OnEntry deliver = [&](const Record& entry) {
      sink_.deliver(received_like(blank, entry));
    };
    upload_->feed(std::exchange(request_.body, {}), deliver);
    if (!owes_reply()) return;
    upload_->finish(deliver);
    await_disk(0);
  } catch (const BadJournalExport& fault) {
    throw refusal_of_upload(fault);
  }

  void deliver_or_wait() {
    if (!sink_.has_room()) return sink_.when_room(later([this] { deliver_or_wait(); }));
    if (endpoint_ == Endpoint::kHealth) return answer(success_response(endpoint_));
    const std::size_t max_body = policy_->config().max_body;
    if (admission_.is_packed) request_.body = inflate_body(request_.body, max_body);
    StagedRecords records(blank_record(), context_.limits.max_message,
                          std::max(2 * max_body, kLeastStagedText));
    decode_body(endpoint_, {request_, *policy_, records});
    std::string().swap(request_.body);
    if (admission_.wants_proofs && records.size() > kMostProofs)
      throw HttpRefusal(413, fmt::format("a request for proofs may have at most {} lines", kMostProofs));
    records.deliver_to(sink_);
    await_disk(records.size());
  }

  void await_disk(std::size_t records) {
    wait_for(Wait::kDisk, kLongestWaitForFullDisk);
    if (endpoint_ == Endpoint::kLines) {
      sink_.when_numbered(records, later([this](const Seqs& seqs) { answer_with_numbers(seqs); }));
    } else {
      sink_.when_durable(later([this] { answer(success_response(endpoint_)); }));
    }
    sink_.hurry();
  }

  void answer_with_numbers(const Seqs& seqs) {
    if (!admission_.wants_proofs) return answer(receipt_response(seqs, nullptr));
    timer_.stop();
    sink_.prove(seqs, later([this, seqs](const RecordSink::Proofs& proofs) {
                  answer(receipt_response(seqs, &proofs));
                }));
  }

  void wait_for(Wait what, Micros longest) {
    wait_ = what;
    timer_.start(longest);
  }

  void on_timer() {
    if (wait_ == Wait::kSender) {
      if (std::exchange(progress_, 0) < kLeastProgress) throw HttpRefusal(408, "the request came too slowly");
      return timer_.start(kProgressInterval);
    }
    // systemd-journal-upload exits when it is refused, so it is left to wait.
    if (wait_ == Wait::kDisk && (sink_.has_room() || upload_)) return timer_.start(kLongestWaitForFullDisk);
    if (!std::exchange(*context_.is_stalled, true))
      sink_.when_room([is_stalled = context_.is_stalled] { *is_stalled = false; });
    if (wait_ == Wait::kRoom) throw no_room_refusal();
    throw HttpRefusal(503, "the records are not on disk yet, though they may be sealed later");
  }

  template <typename Step>
  void refusing(const Step& step) {
    try {
      step();
    } catch (const HttpRefusal& refusal) {
      context_.refuse(cause_of(refusal), connection_peer_, refusal.what());
      answer(refusal_response(endpoint_, refusal));
    }
  }

  static std::string_view cause_of(const HttpRefusal& refusal) {
    if (refusal.status == 401 || refusal.status == 403) return cause::kNoToken;
    return refusal.status == 503 ? cause::kNoRoom : cause::kBadRequest;
  }

  void answer(const ServerResponse& response) {
    ++answered_;
    timer_.stop();
    wait_ = Wait::kSender;
    std::string().swap(request_.body);
    request_ = {};
    upload_.reset();
    session_.respond(response);
  }

  // A callback that takes a step for the present request, unless that has been answered meanwhile.
  template <typename Step>
  struct Later {
    template <typename... Results>
    void operator()(const Results&... results) const {
      if (const auto self = exchange.lock()) self->resume(request, [&] { step(results...); });
    }

    std::weak_ptr<HttpExchange> exchange;
    std::uint64_t request;
    Step step;
  };

  template <typename Step>
  Later<Step> later(Step step) {
    return {weak_from_this(), answered_, std::move(step)};
  }

  // It runs among the sink's other callbacks, which an exception would skip.
  template <typename Step>
  void resume(std::uint64_t request, const Step& step) {
    if (request != answered_) return;
    const auto self = shared_from_this();
    try {
      refusing(step);
      session_.feed({});
    } catch (const std::exception& error) {
      sink_.report("input-error", error.what());
      answer({500, {{"Connection", "close"}}});
    }
    settle();
  }

  void settle() {
    if (!session_.fault().empty()) fault_ = {cause::kBadRequest, session_.fault()};
    const bool is_arriving = session_.state() == State::kInHead || session_.state() == State::kInBody;
    if (is_arriving && !upload_ && !timer_.running()) {
      progress_ = 0;
      wait_for(Wait::kSender, kProgressInterval);
    }
    if (!output_.empty()) send_(std::exchange(output_, {}));
  }

  InputContext& context_;
  RecordSink& sink_;
  Send send_;
  HttpSession session_;
  Timer timer_;
  std::shared_ptr<ListenerPolicy> policy_;
  std::string connection_peer_;
  std::string output_;
  std::optional<ProtocolFault> fault_;
  bool has_spoken_ = false;
  std::uint64_t answered_ = 0;

  // Of the request in progress.
  ServerRequest request_;
  Endpoint endpoint_ = Endpoint::kUnknown;
  Admission admission_;
  std::string peer_;
  std::optional<JournalExportReader> upload_;
  Wait wait_ = Wait::kSender;
  std::size_t progress_ = 0;
};

}  // namespace

std::shared_ptr<Exchange> open_http_exchange(InputContext& context, Exchange::Send send) {
  return std::make_shared<HttpExchange>(context, std::move(send));
}

}  // namespace ratchetlog::input
