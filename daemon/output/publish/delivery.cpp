#include "daemon/output/publish/delivery.hpp"

namespace ratchetlog::publish {

Delivery::Delivery(std::shared_ptr<Destination> destination, Submission submission, Micros timeout,
                   std::shared_ptr<const Wakeup> wakeup) {
  const auto finish = [shared = shared_, wakeup = std::move(wakeup)](Result result) {
    shared->result = std::move(result);
    shared->done = true;
    wakeup->notify();
  };
  try {
    thread_ = std::thread(
        [=, shared = shared_, destination = std::move(destination), submission = std::move(submission)] {
          try {
            finish({.attestation = destination->deliver(submission, {timeout, shared->cancelled})});
          } catch (const Fork& fork) {
            finish({.problem = fork.what(), .fork = true});
          } catch (const std::exception& error) {
            finish({.problem = error.what()});
          }
        });
  } catch (const std::system_error& error) {
    finish({.problem = fmt::format("cannot start a thread: {}", error.what())});
  }
}

Delivery::~Delivery() {
  if (!thread_.joinable()) return;
  cancel();
  for (int wait = 0; wait < 50 && !done(); ++wait) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  done() ? thread_.join() : thread_.detach();
}

}  // namespace ratchetlog::publish
