// Sends one checkpoint to one destination, on a thread of its own. A name lookup or a network file system can
// block beyond any timeout, so the thread may be abandoned, and shares ownership of all that it uses.
#pragma once

#include <thread>

#include "daemon/net/wakeup.hpp"
#include "daemon/output/publish/destination.hpp"

namespace ratchetlog::publish {

class Delivery {
 public:
  struct Result {
    std::optional<Attestation> attestation;
    std::string problem;  // Empty after a success.
    bool fork = false;
  };

  // Notifies `wakeup` when it is done.
  Delivery(std::shared_ptr<Destination> destination, Submission submission, Micros timeout,
           std::shared_ptr<const Wakeup> wakeup);
  Delivery(const Delivery&) = delete;
  Delivery& operator=(const Delivery&) = delete;

  // Cancels it, and leaves a thread that does not then end at once to itself.
  ~Delivery();

  void cancel() { shared_->cancelled = true; }
  bool done() const { return shared_->done; }

  // Requires done().
  const Result& result() const { return shared_->result; }

 private:
  struct Shared {
    std::atomic<bool> cancelled = false;
    std::atomic<bool> done = false;
    Result result;
  };

  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
  std::thread thread_;
};

}  // namespace ratchetlog::publish
