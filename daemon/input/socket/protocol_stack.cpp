#include "daemon/input/socket/protocol_stack.hpp"

#include <utility>

#include "daemon/input/common/input_context.hpp"
#include "daemon/net/tls/stream.hpp"

namespace ratchetlog::input {
namespace {

constexpr std::string_view kNotHttpReply =
    "HTTP/1.1 400 Bad Request\r\nContent-Type: text/plain\r\nContent-Length: 34\r\nConnection: close\r\n\r\n"
    "This port takes syslog, not HTTP.\n";

}  // namespace

ProtocolStack::ProtocolStack(RecordSink& sink, std::shared_ptr<ListenerPolicy> policy, std::string peer,
                             std::size_t max_message)
    : sink_(sink),
      policy_(std::move(policy)),
      peer_(std::move(peer)),
      deliver_([this](const Frame& frame) { policy_->deliver(sink_, frame, peer_, received_at_); }),
      framer_(max_message),
      relp_(policy_->config().uses_relp() ? std::make_unique<RelpSession>(max_message) : nullptr) {}

ProtocolStack::~ProtocolStack() = default;

void ProtocolStack::receive(std::string_view bytes) {
  received_at_ = sink_.now();
  if (!policy_->tls()) return receive_plain(bytes);
  if (!tls_) tls_ = std::make_unique<TlsStream>(policy_->tls(), output_);
  tls_->feed(bytes, [this](std::string_view plain) {
    if (!std::exchange(identified_, true)) peer_ += tls_->identity();
    receive_plain(plain);
  });
}

void ProtocolStack::receive_plain(std::string_view bytes) {
  if (exchange_) return exchange_->feed(bytes, *policy_, peer_);
  if (http_detector_.verdict() == HttpDetector::Verdict::kUndecided) {
    if (http_detector_.feed(bytes) == HttpDetector::Verdict::kUndecided) return;
    if (got_http()) return reply(kNotHttpReply);
    receive_syslog(http_detector_.take_held());
  }
  if (!got_http()) receive_syslog(bytes);
}

void ProtocolStack::receive_syslog(std::string_view bytes) {
  if (relp_) return relp_->feed(bytes, deliver_);
  framer_.feed(bytes, deliver_);
}

void ProtocolStack::finish() {
  // A frame that is cut short was never acknowledged, so its sender still has it.
  if (std::exchange(finished_, true) || acknowledges()) return;
  received_at_ = sink_.now();
  receive_syslog(http_detector_.take_held());
  framer_.finish(deliver_);
}

bool ProtocolStack::over() const {
  return (tls_ && tls_->over()) || (relp_ && relp_->over()) || (exchange_ && exchange_->over()) || got_http();
}

std::optional<ProtocolStack::Fault> ProtocolStack::fault() const {
  if (tls_ && !tls_->fault().empty()) return Fault{cause::kTlsFailure, tls_->fault()};
  if (got_http())
    return Fault{cause::kHttpOnSyslogPort,
                 "none of it was sealed; send it to an http:// or https:// listener"};
  if (relp_ && !relp_->fault().empty()) return Fault{cause::kRelpFailure, std::string(relp_->fault())};
  return exchange_ ? exchange_->fault() : std::nullopt;
}

bool ProtocolStack::in_handshake() const {
  return (policy_->tls() && !(tls_ && tls_->established())) || (relp_ && !relp_->opened()) ||
         (exchange_ && !exchange_->knows_sender());
}

void ProtocolStack::reply(std::string_view text) {
  if (text.empty()) return;
  if (!policy_->tls()) {
    output_ += text;
  } else if (tls_) {
    tls_->write(text);
  }
}

void ProtocolStack::say_goodbye() {
  if (relp_ && !got_http()) reply(RelpSession::kGoodbye);
  if (exchange_) reply(exchange_->goodbye());
  if (tls_) tls_->close();
}

bool ProtocolStack::adopt(const std::shared_ptr<ListenerPolicy>& policy) {
  if (policy->config().protocol != policy_->config().protocol) return false;
  if (tls_ && !tls_->satisfies(*policy->tls())) return false;
  policy_ = policy;
  return true;
}

std::size_t ProtocolStack::buffered() const {
  if (exchange_) return output_.size() + exchange_->buffered() + (tls_ ? tls_->buffered() : 0);
  return output_.size() + http_detector_.buffered() + (relp_ ? relp_->buffered() : framer_.buffered()) +
         (tls_ ? tls_->buffered() : 0);
}

}  // namespace ratchetlog::input
