// Runs a call that blocks, such as an HTTP request, on another thread, and wakes the caller when it is over.
#pragma once

#include <atomic>
#include <chrono>
#include <future>
#include <thread>

#include "daemon/net/wakeup.hpp"

namespace ratchetlog {

// Declare it after all that the call uses, so that it is destroyed first.
template <typename Result>
class BackgroundCall {
 public:
  explicit BackgroundCall(const Wakeup& over) : over_(over) {}
  BackgroundCall(const BackgroundCall&) = delete;
  BackgroundCall& operator=(const BackgroundCall&) = delete;

  // Cancels the call, and waits for it.
  ~BackgroundCall() { cancelled_ = true; }

  // Requires !is_started(). `call` gets a flag that tells it to give up.
  template <typename Call>
  void start(Call call) {
    std::packaged_task<Result(const std::atomic<bool>&)> task(std::move(call));
    result_ = task.get_future();
    thread_ = std::jthread([this, task = std::move(task)]() mutable {
      task(cancelled_);
      over_.notify();
    });
  }

  // From start() until take().
  bool is_started() const { return result_.valid(); }
  bool is_over() const {
    return is_started() && result_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }

  // Requires is_over(). Throws what the call threw.
  Result take() { return result_.get(); }

 private:
  const Wakeup& over_;
  std::atomic<bool> cancelled_ = false;
  std::future<Result> result_;
  std::jthread thread_;
};

}  // namespace ratchetlog
