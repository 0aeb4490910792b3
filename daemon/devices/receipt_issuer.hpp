// Hands out the receipt for a device's last request: the proof of its record, from the seal that covers it.
// That takes no signature, and gives the same bytes each time.
#pragma once

#include <list>

#include "daemon/subsystem/subsystem.hpp"
#include "schema/log/device/device.hpp"

namespace ratchetlog {

class ReceiptIssuer {
 public:
  // The receipt's text is empty if the record is no longer in the store.
  using Callback = std::function<void(const TaskResult<std::string>& receipt)>;

  ReceiptIssuer(uv_loop_t* loop, SealingThread& thread);

  void fetch(const Device& device, Callback callback);

 private:
  struct Wanted {
    std::int64_t seq = 0;
    std::vector<Callback> callbacks;
  };
  using Orders = std::map<Digest, Wanted>;  // By the request's digest.

  void make_receipts();
  void remember(const Digest& request, const std::string& receipt);

  SealingThread& thread_;
  Timer next_turn_;
  Orders wanted_;
  Orders in_progress_;

  // Anyone who saw a request can replay it, and that should not keep the sealing thread busy.
  std::list<std::pair<Digest, std::string>> recent_;
  std::size_t recent_bytes_ = 0;
};

}  // namespace ratchetlog
