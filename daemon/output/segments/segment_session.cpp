#include "daemon/output/segments/segment_session.hpp"

#include <algorithm>

#include "schema/base/clock.hpp"

namespace ratchetlog::output {
namespace {

// So much text is shipped without waiting for the interval.
constexpr std::size_t kEnoughText = 32 << 20;

// What a seal and a record count for besides that.
constexpr std::size_t kBytesPerSeal = 256;
constexpr std::size_t kBytesPerRecord = 16;

// Seals that are overdue, as after an outage, get this long to gather.
constexpr Micros kBacklogWait = kSecond;

std::size_t weight_of(const wire::Parcel& parcel) {
  std::size_t bytes = kBytesPerSeal;
  for (const RecordRow& row : parcel.batch.records) bytes += kBytesPerRecord + row.record.raw.size();
  return bytes;
}

auto steady_time_after(Micros wait) {
  return std::chrono::steady_clock::now() + std::chrono::microseconds(wait);
}

}  // namespace

SegmentSession::SegmentSession(SegmentShipper& shipper, Micros interval, const Wakeup& wakeup)
    : shipper_(shipper), interval_(interval), wakeup_(wakeup), thread_([this] { run(); }) {}

SegmentSession::~SegmentSession() {
  std::unique_lock lock(mutex_);
  cancelled_ = true;
  lock.unlock();
  changed_.notify_one();
  thread_.join();
}

bool SegmentSession::has_room() const {
  const std::lock_guard lock(mutex_);
  return waiting_bytes_ < kEnoughText;
}

void SegmentSession::send(const wire::Parcel& parcel) {
  const Seal& seal = parcel.seal();
  const std::size_t bytes = weight_of(parcel);
  const Micros left = interval_ - (Clock().wall() - seal.sealed_at);
  const std::lock_guard lock(mutex_);
  unshipped_ = RowSpan{unshipped_ ? unshipped_->first : seal.number, seal.number};
  add_waiting({seal.number, bytes}, std::clamp(left, std::min(interval_, kBacklogWait), interval_));
}

// A redaction is passed over, as a segment that has gone cannot be changed.
void SegmentSession::amend(const Amendment& amendment) {
  const Seal& seal = amendment.parcel.seal();
  const std::lock_guard lock(mutex_);
  add_waiting({seal.number, kBytesPerSeal, seal.closes() && !amendment.attestations.empty()}, interval_);
}

// Requires the lock.
void SegmentSession::add_waiting(Waiting waiting, Micros wait) {
  waiting_.push_back(waiting);
  waiting_bytes_ += waiting.bytes;
  const Time due = steady_time_after(waiting_bytes_ >= kEnoughText ? 0 : wait);
  if (due_at_ && *due_at_ <= due) return;
  due_at_ = due;
  changed_.notify_one();
}

void SegmentSession::hurry() {
  const std::lock_guard lock(mutex_);
  is_hurried_ = true;
  changed_.notify_one();
}

std::optional<std::string> SegmentSession::poll() {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  return std::exchange(problem_, std::nullopt);
}

std::size_t SegmentSession::confirmed() const {
  const std::lock_guard lock(mutex_);
  return confirmed_;
}

void SegmentSession::run() {
  const SegmentShipper::Listener listener{[this](std::int64_t seal) { take_off_before(seal, true); },
                                          [this](std::string problem) {
                                            const std::lock_guard lock(mutex_);
                                            problem_ = std::move(problem);
                                          }};
  try {
    while (const std::optional<SegmentShipper::Round> round = wait_until_due()) {
      const std::int64_t next = shipper_.ship(*round, listener, cancelled_);
      take_off_before(kMaxOrdinal, next > round->seals.last);
      const std::lock_guard lock(mutex_);
      if (round->seals.first < kMaxOrdinal) unshipped_->first = next;
    }
  } catch (...) {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
    wakeup_.notify();
  }
}

std::optional<SegmentShipper::Round> SegmentSession::wait_until_due() {
  std::unique_lock lock(mutex_);
  while (!cancelled_ && !(due_at_ && (is_hurried_ || steady_time_after(0) >= *due_at_)))
    changed_.wait_until(lock, due_at_.value_or(steady_time_after(kHour)));
  if (cancelled_) return std::nullopt;

  due_at_.reset();
  in_round_ = waiting_.size();
  SegmentShipper::Round round{unshipped_.value_or(RowSpan{kMaxOrdinal, -1})};
  for (const Waiting& each : waiting_) {
    if (each.is_attested) round.attested.insert(each.seal);
  }
  return round;
}

// Seals that have left the store meanwhile are confirmed only with the next segment.
void SegmentSession::take_off_before(std::int64_t seal, bool is_shipped) {
  const std::lock_guard lock(mutex_);
  const std::size_t before = taken_off_;
  for (; in_round_ > 0 && waiting_.front().seal < seal; waiting_.pop_front()) {
    --in_round_;
    waiting_bytes_ -= waiting_.front().bytes;
    ++taken_off_;
  }
  if (is_shipped && taken_off_ > before) confirmed_ = taken_off_;
  wakeup_.notify();
}

}  // namespace ratchetlog::output
