// One device's connection: a request, its reply, and then perhaps the next.
#pragma once

#include "daemon/devices/request_handler.hpp"

namespace ratchetlog {

class DeviceSession final : public input::Exchange, public std::enable_shared_from_this<DeviceSession> {
 public:
  DeviceSession(RequestHandler& handler, Send send) : handler_(handler), send_(std::move(send)) {}

  void feed(std::string_view bytes, input::ListenerPolicy& policy, std::string_view peer) override;

  bool knows_sender() const override { return knows_sender_; }
  bool owes_reply() const override { return owes_reply_; }
  const std::optional<input::ProtocolFault>& fault() const override { return fault_; }
  std::size_t buffered() const override { return framer_.buffered(); }

 private:
  RequestHandler& handler_;
  Send send_;
  RequestFramer framer_;
  std::optional<input::ProtocolFault> fault_;
  bool knows_sender_ = false;
  bool owes_reply_ = false;
};

}  // namespace ratchetlog
