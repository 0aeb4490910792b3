// The protocols of one connection, apart from its socket: bytes in, messages and replies out.
//
//   bytes -> [TLS] -> syslog frames, RELP or an Exchange -> messages
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "daemon/input/common/exchange.hpp"
#include "daemon/input/common/listener_policy.hpp"
#include "daemon/input/socket/http_detector.hpp"
#include "daemon/input/socket/relp/session.hpp"
#include "daemon/net/tls/stream.hpp"

namespace ratchetlog::input {

class ProtocolStack {
 public:
  using Fault = ProtocolFault;

  ProtocolStack(RecordSink& sink, std::shared_ptr<ListenerPolicy> policy, std::string peer,
                std::size_t max_message);
  ~ProtocolStack();

  const ListenerPolicy& policy() const { return *policy_; }
  void hand_to(std::shared_ptr<Exchange> exchange) { exchange_ = std::move(exchange); }

  // Delivers the messages that these bytes complete.
  void receive(std::string_view bytes);

  // No more will be received. Delivers a last line that lacks its end. May be called again.
  void finish();

  // Whether the sender has said goodbye, or has broken the protocol.
  bool over() const;
  std::optional<Fault> fault() const;

  // Whether TLS or RELP has yet to be set up, or a device has yet to prove itself.
  bool in_handshake() const;

  // Null for plain syslog. Whoever calls its `release` passes the result to `reply`.
  RelpSession* relp() { return relp_.get(); }
  void reply(std::string_view text);
  void say_goodbye();

  // Whether the sender learns what was stored, and so sends the rest again.
  bool acknowledges() const { return relp_ || exchange_; }
  bool owes_reply() const { return (relp_ && relp_->held() > 0) || (exchange_ && exchange_->owes_reply()); }

  bool is_paused() const { return exchange_ && exchange_->is_paused(); }
  bool answers_when_full() const { return exchange_ && exchange_->answers_when_full(); }

  // Whether this side has nothing to say, ever.
  bool is_one_way() const { return !acknowledges() && !policy_->tls(); }

  // To be sent. The caller removes what it has sent.
  std::string& output() { return output_; }

  // Switches to new settings, unless they would not have let this sender in.
  [[nodiscard]] bool adopt(const std::shared_ptr<ListenerPolicy>& policy);

  // Memory that the sender can make it hold.
  std::size_t buffered() const;

  // The sender's address and, once known, its certificate.
  const std::string& peer() const { return peer_; }
  void set_peer(std::string peer) { peer_ = std::move(peer); }

 private:
  bool got_http() const { return http_detector_.verdict() == HttpDetector::Verdict::kHttp; }
  void receive_plain(std::string_view bytes);
  void receive_syslog(std::string_view bytes);

  RecordSink& sink_;
  std::shared_ptr<ListenerPolicy> policy_;
  std::string peer_;
  std::string output_;
  Micros received_at_ = 0;
  std::function<void(const Frame&)> deliver_;
  HttpDetector http_detector_;
  Framer framer_;
  std::unique_ptr<RelpSession> relp_;
  std::shared_ptr<Exchange> exchange_;
  std::unique_ptr<TlsStream> tls_;  // Made at the first byte, so that a silent connection costs little.
  bool identified_ = false;
  bool finished_ = false;
};

}  // namespace ratchetlog::input
