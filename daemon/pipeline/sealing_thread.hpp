// The one thread that signs and writes the log, so that hashing and SQLite never hold up the event loop. It
// takes batches of records, and tasks from anything else that needs the sealer. Calls here are for the loop's
// thread, but any thread may queue a task.
#pragma once

#include <deque>
#include <mutex>
#include <span>
#include <thread>

#include <functional>
#include <optional>
#include <variant>
#include "daemon/net/wakeup.hpp"
#include "daemon/pipeline/heap_trimmer.hpp"
#include "daemon/seal/pacer.hpp"

namespace ratchetlog {

struct SealingProgress {
  std::uint64_t batches_sealed = 0;
  std::size_t bytes_queued = 0;
  std::int64_t records = 0;
  std::int64_t seals = 0;
  std::int64_t period = 0;
  std::uint64_t periods_left = 0;
  Micros deadline = 0;
  std::int64_t missed_deadlines = 0;
  bool wal_blocked = false;
  bool out_of_room = false;
  std::string problem;  // Why messages cannot be stored just now; empty if they can.
};

// Messages that one seal has taken.
struct SealedRun {
  std::int64_t first_seq;
  std::size_t count;
};

// What a task returned, or why it failed. A task that returns nothing has the value std::monostate.
template <typename Value = std::monostate>
struct TaskResult {
  std::optional<Value> value;
  std::string error;  // Empty after a success.

  bool ok() const { return value.has_value(); }
};

class SealingThread {
 public:
  // `progressed` is notified whenever progress() has changed or a task is done.
  SealingThread(Pacer& pacer, const Wakeup& progressed) : pacer_(pacer), progressed_(progressed) {}
  ~SealingThread();

  // Requires a started Pacer, which belongs to the thread from here on.
  void launch();

  void submit(Batch batch);

  // Calls `work(Pacer&)` on the sealing thread, and then `done(TaskResult)` on the loop. Tasks run in order,
  // and ahead of batches, so they get done even while intake is paused.
  template <typename Work, typename Done>
  void run_task(Work work, Done done) {
    enqueue([work = std::move(work), done = std::move(done)](Pacer& pacer) mutable -> Completion {
      return [done = std::move(done), result = result_of(work, pacer)]() mutable { done(std::move(result)); };
    });
  }

  // For a task whose result nobody needs.
  void run_task(std::function<void(Pacer&)> work);

  // Has the event sealed.
  void note(Event event);

  SealingProgress progress() const;

  // Those since the last call, in order. They cover at least the batches that progress() has counted.
  std::vector<SealedRun> take_sealed_runs();

  // Calls `done` for the tasks that have finished.
  void complete_tasks();

  // Seals what is queued, counts what cannot be, and stops the log. Throws Error if that fails.
  void finish();

 private:
  using Completion = std::function<void()>;
  using Task = std::function<Completion(Pacer&)>;

  template <typename Work>
  static auto result_of(Work& work, Pacer& pacer) {
    using Returned = std::invoke_result_t<Work&, Pacer&>;
    TaskResult<std::conditional_t<std::is_void_v<Returned>, std::monostate, Returned>> result;
    try {
      if constexpr (std::is_void_v<Returned>) {
        work(pacer);
        result.value.emplace();
      } else {
        result.value.emplace(work(pacer));
      }
    } catch (const std::exception& error) {
      result.error = error.what();
    }
    return result;
  }

  void enqueue(Task task);
  void run();
  void do_tasks();
  std::vector<Batch*> next_batches();
  Micros do_work(std::span<Batch* const> queue);
  void seal_some(Batch& batch);
  void set_problem(const std::string& problem);
  void publish();
  void join();

  Pacer& pacer_;
  const Wakeup& progressed_;
  Wakeup work_;
  Sleeper sleeper_;
  HeapTrimmer heap_;
  std::string problem_;

  mutable std::mutex mutex_;
  std::deque<Batch> batches_;  // Only the thread removes one, so it can work on them unlocked.
  std::deque<Task> tasks_;
  std::vector<Completion> completions_;
  std::vector<SealedRun> sealed_runs_;
  SealingProgress progress_;
  bool finishing_ = false;

  std::thread thread_;
};

}  // namespace ratchetlog
