#include "daemon/cli/device/request_sender.hpp"

#include <thread>

#include "schema/base/clock.hpp"

namespace ratchetlog::device {
namespace {

constexpr Micros kFirstPause = 20 * kMillisecond;
constexpr Micros kLongestPause = 5 * kSecond;

}  // namespace

void RequestSender::deliver(const DeviceRequest& request) {
  const std::optional<std::uint64_t> wanted = send_until_answered(request);
  if (!wanted) return;

  // The server went back to an old copy, or someone on the path made up a receipt that was not checked.
  fmt::print(stderr, "ratchetlog-device: the server lacks requests {} to {}; sending them again\n", *wanted,
             request.counter - 1);
  for (std::uint64_t counter = *wanted; counter <= request.counter; ++counter) {
    const std::optional<Buffer> kept = receipts_.request(counter);
    const auto earlier = counter == request.counter ? request
                         : kept                     ? DeviceRequest::parse(kDeviceKeys, *kept)
                                                    : std::nullopt;
    if (!earlier || earlier->counter != counter || earlier->client != request.client)
      throw Refusal("request {} is no longer kept here, so the chain cannot be mended; enrol a new state",
                    counter);
    if (send_until_answered(*earlier)) throw NoAnswer("the server keeps going back");
  }
}

std::optional<std::uint64_t> RequestSender::send_until_answered(const DeviceRequest& request) {
  const Micros deadline = Clock().since_boot() + timeout_;
  std::string cause;
  for (Micros pause = kFirstPause;; pause = std::min(2 * pause, kLongestPause)) {
    try {
      return send_once(request, deadline);
    } catch (const NoAnswer& failure) {
      connection_.hang_up();
      // An attempt that the deadline cut short says less than the one before it.
      if (cause.empty() || Clock().since_boot() < deadline) cause = failure.what();
      if (Clock().since_boot() + pause >= deadline) throw NoAnswer("{}", cause);
    }
    std::this_thread::sleep_for(std::chrono::microseconds(pause));
  }
}

std::optional<std::uint64_t> RequestSender::send_once(const DeviceRequest& request, Micros deadline) {
  const DeviceReply reply = connection_.exchange(request.bytes, deadline);
  if (reply.request != request.digest()) throw NoAnswer("the request or its answer was changed on the way");

  switch (reply.status) {
    case ReplyStatus::kReceipt:
      if (const std::string objection = receipts_.objection(reply.receipt, request); !objection.empty())
        throw NoAnswer("the receipt is no good: {}", objection);
      break;
    case ReplyStatus::kNoReceipt:
      went_unproven_ = receipts_.checks_signatures();
      fmt::print(
          stderr,
          "ratchetlog-device: request {} has no receipt: the server says that it was pruned or redacted\n",
          request.counter);
      break;
    case ReplyStatus::kFuture:
      if (reply.expected >= request.counter) throw NoAnswer("the answer makes no sense");
      connection_.hang_up();
      return reply.expected;
    case ReplyStatus::kBusy:
    case ReplyStatus::kMalformed: throw NoAnswer("the server is busy");
    case ReplyStatus::kUnknown:
      throw Refusal("the server does not know this device; run 'ratchetlogctl device enrol' there");
    case ReplyStatus::kRevoked: throw Refusal("this device is revoked");
    case ReplyStatus::kForged: throw Refusal("the server holds another key for request {}", request.counter);
    case ReplyStatus::kStale:
    case ReplyStatus::kConflict:
      throw Refusal(
          "the server has another request {}, so this state was copied or restored; revoke the device, and "
          "enrol a new state",
          request.counter);
  }
  receipts_.put(request, reply.receipt);
  return std::nullopt;
}

}  // namespace ratchetlog::device
