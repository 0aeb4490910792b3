// Judges devices' requests, has the good ones sealed, and answers once they are durable.
#pragma once

#include "daemon/devices/device_tracker.hpp"
#include "daemon/devices/receipt_issuer.hpp"
#include "daemon/input/common/exchange.hpp"
#include "daemon/input/common/listener_policy.hpp"
#include "schema/log/device/wire.hpp"

namespace ratchetlog {

class RequestHandler {
 public:
  using Respond = std::function<void(const DeviceReply&)>;

  struct Judgement {
    bool authentic = false;
    std::optional<input::ProtocolFault> fault;  // The connection ends after the reply.
  };

  RequestHandler(uv_loop_t* loop, RecordSink& sink, SealingThread& thread, DeviceTracker& tracker)
      : sink_(sink), tracker_(tracker), receipts_(loop, thread) {}

  // Calls `respond` once, now or later. Only an authentic request costs more than hashing.
  Judgement take(const DeviceRequest& request, input::ListenerPolicy& policy, std::string_view peer,
                 Respond respond);

  // While its revocation is being sealed, a device is told to try again.
  void suspend(std::optional<Digest> device) { suspended_ = device; }
  void stop() { stopped_ = true; }

 private:
  struct InFlight {
    Digest request{};
    std::vector<Respond> waiting;
  };

  void accept(const Device& device, const DeviceRequest& request, input::ListenerPolicy& policy,
              std::string_view peer, Respond respond);
  void store(const DeviceRequest& request, input::ListenerPolicy& policy, std::string_view peer,
             bool reuses_key, std::function<void()> stored);
  void send_receipt(const Device& device, Respond respond);

  RecordSink& sink_;
  DeviceTracker& tracker_;
  ReceiptIssuer receipts_;
  std::map<Digest, InFlight> in_flight_;  // By device: delivered, but not yet in the table.
  std::set<Digest> conflicts_in_flight_;
  std::optional<Digest> suspended_;
  bool stopped_ = false;
};

}  // namespace ratchetlog
