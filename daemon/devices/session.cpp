#include "daemon/devices/session.hpp"

namespace ratchetlog {
namespace {

constexpr std::string_view kNotSaots = "not valid SAOTS";

}  // namespace

void DeviceSession::feed(std::string_view bytes, input::ListenerPolicy& policy, std::string_view peer) {
  while (!bytes.empty() && !fault_) {
    if (owes_reply_) {
      fault_ = {kNotSaots, "a request came before the last one's reply"};
    } else if (const std::optional<DeviceRequest> request = framer_.take(bytes)) {
      owes_reply_ = true;
      auto judgement =
          handler_.take(*request, policy, peer, [alive = weak_from_this()](const DeviceReply& reply) {
            const auto self = alive.lock();
            if (!self) return;
            self->owes_reply_ = false;
            self->send_(reply.encode());
          });
      knows_sender_ = knows_sender_ || judgement.authentic;
      fault_ = std::move(judgement.fault);
      framer_.release();
    } else if (framer_.broken()) {
      fault_ = {kNotSaots, "this is not a request"};
      send_(DeviceReply{ReplyStatus::kMalformed}.encode());
    }
  }
}

}  // namespace ratchetlog
