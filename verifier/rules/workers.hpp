// Threads that do tasks ahead of their owner. A task is only ever an offer: the owner gets it back if no
// thread has begun it by the time that it is needed. Threads start as the work calls for them.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "schema/base/micros.hpp"

namespace ratchetlog {

// The cores that this process may run on.
std::size_t usable_cores();

class Workers {
  struct Task;

 public:
  // With more, the one thread that follows the chain could not keep up.
  static constexpr std::size_t kMaxThreads = 16;

  // Withdraws its task when destroyed, so what the task uses need only outlive this.
  class Offer {
   public:
    Offer(Workers& workers, std::function<void()> work, Micros expected_cost);
    Offer(const Offer&) = delete;
    Offer& operator=(const Offer&) = delete;
    ~Offer() { static_cast<void>(withdraw()); }

    // Waits if a thread has begun the task. Returns whether that thread finished it without an exception.
    [[nodiscard]] bool withdraw();

   private:
    Workers& workers_;
    std::unique_ptr<Task> task_;
  };

  // One job means no thread but the owner's. Every offer must be destroyed before this is.
  explicit Workers(std::size_t jobs) : most_threads_(jobs > 1 ? std::min(jobs, kMaxThreads) : 0) {}
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  std::size_t most_threads() const { return most_threads_; }

 private:
  struct Task {
    std::function<void()> work;
    Micros expected_cost;
    enum class State { kWaiting, kRunning, kDone, kUndone } state = State::kWaiting;
  };

  void add_thread_if_worthwhile();
  void serve();

  std::size_t most_threads_;
  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable task_came_;
  std::condition_variable task_ended_;
  std::deque<Task*> waiting_;
  Micros backlog_ = 0;
  std::size_t running_ = 0;
  bool is_closing_ = false;
};

}  // namespace ratchetlog
