#include "daemon/devices/request_handler.hpp"

namespace ratchetlog {
namespace {

// docs/guides/devices.md explains each.
std::string_view cause_of_refusal(ReplyStatus status) {
  switch (status) {
    case ReplyStatus::kUnknown: return "device not enrolled";
    case ReplyStatus::kForged: return "device's signature is false";
    case ReplyStatus::kRevoked: return "device revoked";
    case ReplyStatus::kConflict: return "device reused a key";
    default: return "device's request out of turn";
  }
}

}  // namespace

RequestHandler::Judgement RequestHandler::take(const DeviceRequest& request, input::ListenerPolicy& policy,
                                               std::string_view peer, Respond respond) {
  using sign::assisted::Standing;
  const Device* device = tracker_.table().find(request.client.first_key);
  const bool known =
      device != nullptr && device->name == request.client.name && request.client.server == tracker_.log();
  DeviceReply refusal{ReplyStatus::kUnknown, known ? device->chain.counter : 0, request.digest()};
  const auto fault = [&] {
    const std::string detail = fmt::format("{:?}, request {}", request.client.name, request.counter);
    return Judgement{false, input::ProtocolFault{cause_of_refusal(refusal.status), detail}};
  };
  const auto refuse = [&](ReplyStatus status) {
    refusal.status = status;
    respond(refusal);
    return fault();
  };
  if (!known) return refuse(ReplyStatus::kUnknown);

  const Standing standing = device->chain.judge(request);
  if (standing == Standing::kForged) return refuse(ReplyStatus::kForged);
  // What was accepted before a revocation keeps its receipt.
  if (standing == Standing::kDuplicate) {
    send_receipt(*device, std::move(respond));
    return {true};
  }
  if (device->revoked) return refuse(ReplyStatus::kRevoked);
  if (standing == Standing::kNext) {
    accept(*device, request, policy, peer, std::move(respond));
    return {true};
  }
  if (standing == Standing::kStale) return refuse(ReplyStatus::kStale);
  if (standing == Standing::kFuture) return refuse(ReplyStatus::kFuture);

  // One such request for a counter is all the evidence that is needed.
  if (stopped_ || device->reused == request.counter || !conflicts_in_flight_.insert(device->id).second)
    return refuse(ReplyStatus::kConflict);
  refusal.status = ReplyStatus::kConflict;
  store(request, policy, peer, true, [this, id = device->id, refusal, respond] {
    conflicts_in_flight_.erase(id);
    respond(refusal);
  });
  return fault();
}

void RequestHandler::accept(const Device& device, const DeviceRequest& request, input::ListenerPolicy& policy,
                            std::string_view peer, Respond respond) {
  const DeviceReply busy{ReplyStatus::kBusy, device.chain.counter, request.digest()};
  if (const auto earlier = in_flight_.find(device.id); earlier != in_flight_.end()) {
    if (earlier->second.request != busy.request) return respond(busy);
    return earlier->second.waiting.push_back(std::move(respond));
  }
  if (stopped_ || suspended_ == device.id) return respond(busy);

  in_flight_[device.id] = {busy.request, {std::move(respond)}};
  store(request, policy, peer, false, [this, id = device.id, busy] {
    const Device& now = *tracker_.table().find(id);
    const auto landed = in_flight_.extract(id);
    for (const Respond& waiting : landed.mapped().waiting)
      now.chain.previous_digest == busy.request ? send_receipt(now, waiting) : waiting(busy);
  });
}

void RequestHandler::store(const DeviceRequest& request, input::ListenerPolicy& policy, std::string_view peer,
                           bool reuses_key, std::function<void()> stored) {
  const std::string origin = device_peer(request, peer, reuses_key);
  Record record{.received_at = sink_.now(),
                .transport = Transport::kSaots,
                .peer = origin,
                .raw = text_of(request.bytes)};
  policy.parse_within(record, text_of(request.message));
  // A message can claim any host, but the name is proven.
  record.host = {static_cast<std::uint32_t>(request.client.name.data() - record.raw.data()),
                 static_cast<std::uint32_t>(request.client.name.size())};
  sink_.set_bookmark(kDeviceBookmark, device_mark(request.digest()));
  sink_.deliver(record);
  sink_.when_durable([this, stored = std::move(stored)] { tracker_.refresh(stored); });
  sink_.hurry();
}

void RequestHandler::send_receipt(const Device& device, Respond respond) {
  receipts_.fetch(
      device, [chain = device.chain, respond = std::move(respond)](const TaskResult<std::string>& receipt) {
        if (!receipt.value) return respond({ReplyStatus::kBusy, chain.counter, chain.previous_digest});
        respond({receipt.value->empty() ? ReplyStatus::kNoReceipt : ReplyStatus::kReceipt, chain.counter,
                 chain.previous_digest, *receipt.value});
      });
}

}  // namespace ratchetlog
