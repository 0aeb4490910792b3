#include "verifier/rules/workers.hpp"

#include <sched.h>

namespace ratchetlog {
namespace {

// A few times what it takes to start a thread and to open a store in it.
constexpr Micros kWorthAThread = 1000;

}  // namespace

std::size_t usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return static_cast<std::size_t>(CPU_COUNT(&cores));
  return std::max(1U, std::thread::hardware_concurrency());
}

Workers::Offer::Offer(Workers& workers, std::function<void()> work, Micros expected_cost)
    : workers_(workers), task_(std::make_unique<Task>(Task{std::move(work), expected_cost})) {
  const std::lock_guard lock(workers.mutex_);
  workers.waiting_.push_back(task_.get());
  workers.backlog_ += expected_cost;
  workers.add_thread_if_worthwhile();
  workers.task_came_.notify_one();
}

bool Workers::Offer::withdraw() {
  std::unique_lock lock(workers_.mutex_);
  if (task_->state == Task::State::kWaiting) {
    std::erase(workers_.waiting_, task_.get());
    workers_.backlog_ -= task_->expected_cost;
    task_->state = Task::State::kUndone;
  }
  workers_.task_ended_.wait(lock, [&] { return task_->state != Task::State::kRunning; });
  return task_->state == Task::State::kDone;
}

Workers::~Workers() {
  {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
  }
  task_came_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Workers::add_thread_if_worthwhile() {
  const std::size_t idle = threads_.size() - running_;
  if (threads_.size() == most_threads_ || idle >= waiting_.size() ||
      backlog_ < kWorthAThread * static_cast<Micros>(idle + 1)) {
    return;
  }
  try {
    threads_.emplace_back([this] { serve(); });
  } catch (const std::exception&) {
    most_threads_ = threads_.size();  // The system allows no more, which only costs time.
  }
}

void Workers::serve() {
  for (std::unique_lock lock(mutex_);;) {
    task_came_.wait(lock, [&] { return is_closing_ || !waiting_.empty(); });
    if (is_closing_) return;
    Task& task = *waiting_.front();
    waiting_.pop_front();
    backlog_ -= task.expected_cost;
    task.state = Task::State::kRunning;
    ++running_;
    lock.unlock();
    Task::State outcome = Task::State::kDone;
    try {
      task.work();
    } catch (const std::exception&) {
      outcome = Task::State::kUndone;  // The owner will meet the error too, if it lasts.
    }
    lock.lock();
    --running_;
    task.state = outcome;
    task_ended_.notify_all();
  }
}

}  // namespace ratchetlog
