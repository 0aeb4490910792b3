#include "daemon/mirror/http/feed_thread.hpp"

namespace ratchetlog::mirror {
namespace {

// Strangers can send these, and must not be able to make a round long.
constexpr std::size_t kHellosAndJoinsPerRound = 128;

constexpr Micros kLeastTimeForChecks = 10 * kMillisecond;

// With many busy hosts. Each round costs a sync, some threads and a look at every log.
constexpr Micros kLeastTimeBetweenRounds = 20 * kMillisecond;

}  // namespace

FeedThread::FeedThread(HostFeed& feed, const Clock& clock, Micros review_interval,
                       std::function<void()> after_review, const Wakeup& answered)
    : feed_(feed),
      clock_(clock),
      review_interval_(review_interval),
      after_review_(std::move(after_review)),
      answered_wakeup_(answered),
      thread_([this] {
        try {
          run();
        } catch (...) {
          const std::lock_guard lock(mutex_);
          failure_ = std::current_exception();
          answered_wakeup_.notify();
        }
      }) {}

FeedThread::~FeedThread() {
  std::unique_lock lock(mutex_);
  is_stopping_ = true;
  lock.unlock();
  has_work_.notify_one();
  thread_.join();
}

void FeedThread::submit(Exchange exchange) {
  const std::lock_guard lock(mutex_);
  if (exchange.kind == Exchange::Kind::kShip) {
    shipments_.push_back(std::move(exchange));
  } else {
    others_.push_back(std::move(exchange));
  }
  has_work_.notify_one();
}

std::vector<Exchange> FeedThread::take_answered() {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  return std::exchange(answered_, {});
}

// Nothing once the thread is to stop.
std::optional<std::vector<Exchange>> FeedThread::wait_for_round(Micros timeout) {
  std::unique_lock lock(mutex_);
  has_work_.wait_for(lock, std::chrono::microseconds(timeout),
                     [this] { return is_stopping_ || !shipments_.empty() || !others_.empty(); });
  if (is_stopping_) return std::nullopt;
  std::vector<Exchange> round = std::exchange(shipments_, {});
  for (std::size_t taken = 0; taken < kHellosAndJoinsPerRound && !others_.empty(); ++taken) {
    round.push_back(std::move(others_.front()));
    others_.pop_front();
  }
  return round;
}

void FeedThread::run() {
  Micros review_at = 0;
  Micros timeout = 0;
  while (std::optional<std::vector<Exchange>> round = wait_for_round(timeout)) {
    const Micros read_until = clock_.wall();
    const Micros began_at = clock_.since_boot();
    if (!round->empty()) {
      feed_.take_round(*round);
      const std::lock_guard lock(mutex_);
      std::ranges::move(*round, std::back_inserter(answered_));
      answered_wakeup_.notify();
    }
    const std::optional<Micros> next_commit = feed_.commit_some();
    // Under load, checks get as much time as writing does.
    const std::optional<Micros> next_check =
        feed_.check_open_stores(std::max(kLeastTimeForChecks, clock_.since_boot() - began_at));
    if (clock_.since_boot() >= review_at) {
      feed_.review(read_until);
      after_review_();
      review_at = clock_.since_boot() + review_interval_;
    }
    timeout = std::min({next_commit.value_or(review_interval_), next_check.value_or(review_interval_),
                        review_at - clock_.since_boot()});
    if (!round->empty() && feed_.is_journaling()) {
      const Micros early_by = began_at + kLeastTimeBetweenRounds - clock_.since_boot();
      std::this_thread::sleep_for(std::chrono::microseconds(early_by));
    }
  }
  feed_.commit_all();
}

}  // namespace ratchetlog::mirror
