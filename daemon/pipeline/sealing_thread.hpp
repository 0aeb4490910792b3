// Runs the Pacer on a thread of its own, so that hashing and SQLite never hold up the event loop.
// Every call here is for the loop's thread, but any thread may submit a chore.
#pragma once

#include <deque>
#include <mutex>
#include <span>
#include <thread>

#include "daemon/net/wakeup.hpp"
#include "daemon/pipeline/heap_keeper.hpp"
#include "daemon/pipeline/outcome.hpp"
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

class SealingThread {
 public:
  // Chores go ahead of batches, so that they get done even while intake is paused.
  struct SealerTask {
    std::function<std::string(Pacer&)> work;
    std::function<void(const Outcome&)> done;
  };

  // `news` rings whenever progress() has changed or a chore is done.
  SealingThread(Pacer& pacer, const Wakeup& news) : pacer_(pacer), news_(news) {}
  ~SealingThread();

  // Requires a started Pacer, which belongs to the thread from here on.
  void launch();

  void submit(Batch batch);
  void submit(SealerTask task);
  void note(Event event);

  SealingProgress progress() const;

  // Calls `done` for the chores that are.
  void report_tasks();

  // Seals what is queued, counts what cannot be, and stops the log. Throws Error if that fails.
  void finish();

 private:
  void run();
  void do_tasks();
  std::vector<Batch*> next_batches();
  Micros do_work(std::span<Batch* const> queue);
  void set_problem(const std::string& problem);
  void publish();
  void join();

  Pacer& pacer_;
  const Wakeup& news_;
  Wakeup work_;
  Sleeper sleeper_;
  HeapKeeper heap_;
  std::string problem_;

  mutable std::mutex mutex_;
  std::deque<Batch> batches_;  // Only the thread removes one, so it can work on them unlocked.
  std::deque<SealerTask> tasks_;
  std::vector<std::function<void()>> reports_;
  SealingProgress progress_;
  bool finishing_ = false;

  std::thread thread_;
};

}  // namespace ratchetlog
