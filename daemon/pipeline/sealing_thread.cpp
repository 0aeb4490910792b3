#include "daemon/pipeline/sealing_thread.hpp"

#include "daemon/seal/secrecy.hpp"

namespace ratchetlog {
namespace {

constexpr Micros kRetryAfterProblem = 500 * kMillisecond;

// One being written, and the rest being hashed. More would only outrun the event loop.
constexpr std::size_t kBatchesAtOnce = 4;

}  // namespace

SealingThread::~SealingThread() { join(); }

void SealingThread::launch() {
  publish();
  thread_ = std::thread([this] { run(); });
}

void SealingThread::submit(Batch batch) {
  const std::lock_guard lock(mutex_);
  progress_.bytes_queued += batch.memory();
  batches_.push_back(std::move(batch));
  work_.notify();
}

void SealingThread::enqueue(Task task) {
  const std::lock_guard lock(mutex_);
  tasks_.push_back(std::move(task));
  work_.notify();
}

void SealingThread::run_task(std::function<void(Pacer&)> work) {
  enqueue([work = std::move(work)](Pacer& pacer) {
    result_of(work, pacer);
    return Completion();
  });
}

void SealingThread::note(Event event) {
  run_task([event = std::move(event)](Pacer& pacer) { pacer.sealer().note(event); });
}

SealingProgress SealingThread::progress() const {
  const std::lock_guard lock(mutex_);
  return progress_;
}

void SealingThread::complete_tasks() {
  std::unique_lock lock(mutex_);
  const auto reports = std::exchange(completions_, {});
  lock.unlock();
  for (const auto& report : reports) report();
}

void SealingThread::run() {
  lock_stack();
  for (;;) {
    // Batches first, so that every event that was noted before one of them is sealed before it.
    const std::vector<Batch*> queue = next_batches();
    do_tasks();
    const Micros wait = do_work(queue);
    publish();
    std::unique_lock lock(mutex_);
    if (finishing_ && tasks_.empty() && (batches_.empty() || !problem_.empty())) return;
    lock.unlock();
    sleeper_.sleep(std::min(wait, heap_.trim_if_due(pacer_.sealer()).value_or(wait)), work_);
  }
}

void SealingThread::do_tasks() {
  std::unique_lock lock(mutex_);
  std::deque<Task> tasks = std::exchange(tasks_, {});
  lock.unlock();

  for (Task& task : tasks) {
    Completion completion = task(pacer_);
    if (!completion) continue;
    // Whoever learns that the task is done must see its effect in the status.
    publish();
    const std::lock_guard relock(mutex_);
    completions_.push_back(std::move(completion));
    progressed_.notify();
  }
}

std::vector<Batch*> SealingThread::next_batches() {
  const std::lock_guard lock(mutex_);
  std::vector<Batch*> queue(std::min(batches_.size(), kBatchesAtOnce));
  for (std::size_t index = 0; index < queue.size(); ++index) queue[index] = &batches_[index];
  return queue;
}

// Returns how long the thread may sleep.
Micros SealingThread::do_work(std::span<Batch* const> queue) {
  Micros wait = kRetryAfterProblem;
  try {
    wait = pacer_.do_what_is_due();
    pacer_.look_ahead(queue);
    Batch* batch = queue.empty() ? nullptr : queue.front();
    if (batch != nullptr) seal_some(*batch);

    if (batch != nullptr && batch->unsealed() == 0) {
      const Batch sealed = std::move(*batch);  // Freed outside the lock.
      heap_.note_batch(sealed.memory());
      const std::lock_guard lock(mutex_);
      batches_.pop_front();
      progress_.bytes_queued -= sealed.memory();
      progress_.records = pacer_.sealer().head().next.seq;
      ++progress_.batches_sealed;
    }
    const bool has_more = batch != nullptr || !problem_.empty();
    set_problem("");
    return has_more ? 0 : wait;
  } catch (const std::exception& error) {
    set_problem(error.what());
    return std::clamp(wait, kMillisecond, kRetryAfterProblem);
  }
}

void SealingThread::seal_some(Batch& batch) {
  const std::size_t before = batch.sealed;
  pacer_.seal_some(batch);
  const std::size_t count = batch.sealed - before;
  const std::lock_guard lock(mutex_);
  sealed_runs_.push_back({pacer_.sealer().head().next.seq - static_cast<std::int64_t>(count), count});
}

std::vector<SealedRun> SealingThread::take_sealed_runs() {
  const std::lock_guard lock(mutex_);
  return std::exchange(sealed_runs_, {});
}

void SealingThread::set_problem(const std::string& problem) {
  if (problem.empty() != problem_.empty()) {
    pacer_.sealer().note(problem.empty() ? Event{"intake-resumed", "intake resumed"}
                                         : Event::warning("intake-paused", "intake paused: " + problem));
  }
  problem_ = problem;
}

void SealingThread::publish() {
  const Sealer& sealer = pacer_.sealer();
  const std::lock_guard lock(mutex_);
  progress_.records = sealer.head().next.seq;
  progress_.seals = sealer.head().next.number;
  progress_.period = sealer.signer().period();
  progress_.periods_left = sealer.signer().periods_left();
  progress_.deadline = pacer_.deadline();
  progress_.missed_deadlines = pacer_.missed_deadlines();
  progress_.wal_blocked = pacer_.space().wal_is_blocked();
  progress_.out_of_room = pacer_.space().is_out_of_room();
  progress_.problem = problem_;
  progressed_.notify();
}

void SealingThread::join() {
  if (!thread_.joinable()) return;
  std::unique_lock lock(mutex_);
  finishing_ = true;
  lock.unlock();
  work_.notify();
  thread_.join();
}

void SealingThread::finish() {
  join();
  std::size_t unsealed = 0;
  for (const Batch& batch : batches_) unsealed += batch.unsealed();
  if (unsealed > 0) {
    pacer_.sealer().note(Event::dropped(unsealed, "unstored at shutdown, as " + problem_));
  }
  pacer_.stop();
}

}  // namespace ratchetlog
