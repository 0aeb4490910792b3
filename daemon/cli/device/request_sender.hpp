// Gets a signed request to the server. It never signs, so all it can send is the same bytes again.
#pragma once

#include "daemon/cli/device/connection.hpp"
#include "daemon/cli/device/receipt_folder.hpp"

namespace ratchetlog::device {

// Sending the same request again will not help until someone acts.
class Refusal : public Error {
 public:
  using Error::Error;
};

class RequestSender {
 public:
  RequestSender(ServerConnection connection, ReceiptFolder receipts, Micros timeout)
      : connection_(std::move(connection)), receipts_(std::move(receipts)), timeout_(timeout) {}

  // Returns when the receipt is on disk. Throws NoAnswer at the timeout, Refusal, or another Error.
  void deliver(const DeviceRequest& request);

  // Whether it had to move on without the signed receipt that this device expects.
  bool went_unproven() const { return went_unproven_; }

 private:
  // Nothing once it is stored; or else the earlier counter that the server wants.
  std::optional<std::uint64_t> send_until_answered(const DeviceRequest& request);
  std::optional<std::uint64_t> send_once(const DeviceRequest& request, Micros deadline);

  ServerConnection connection_;
  ReceiptFolder receipts_;
  Micros timeout_;
  bool went_unproven_ = false;
};

}  // namespace ratchetlog::device
