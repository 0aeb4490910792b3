#include "daemon/output/follow/sending_thread.hpp"

#include <poll.h>

namespace ratchetlog::output {

SendingThread::SendingThread(std::filesystem::path store, const char* vfs,
                             std::unique_ptr<Destination> destination, Cursor start, const Wakeup& progressed)
    : store_(std::move(store)),
      vfs_(vfs),
      progressed_(progressed),
      destination_(std::move(destination)),
      session_(destination_->open(work_)),
      cursor_(start),
      unsent_(start.next),
      progress_{start},
      thread_([this] { run(); }) {}

void SendingThread::send_before(std::int64_t number) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(requests_.end, number) != number) work_.notify();
}

void SendingThread::rewind(Cursor cursor) {
  const std::lock_guard lock(mutex_);
  requests_.rewind = progress_.cursor = cursor;
  work_.notify();
}

SendingThread::Progress SendingThread::take_progress() {
  const std::lock_guard lock(mutex_);
  return {progress_.cursor, std::exchange(progress_.error, std::nullopt)};
}

void SendingThread::finish(Micros timeout) {
  if (!thread_.joinable()) return;
  std::unique_lock lock(mutex_);
  requests_.finish_by = clock_.since_boot() + timeout;
  lock.unlock();
  work_.notify();
  thread_.join();
}

void SendingThread::run() {
  for (;;) {
    work_.clear();
    std::unique_lock lock(mutex_);
    const Requests requests = requests_;
    requests_.rewind.reset();
    lock.unlock();
    if (requests.rewind) {
      session_.reset();
      cursor_ = *requests.rewind;
    }

    bool has_more = false;
    try {
      if (clock_.since_boot() >= retry_at_) has_more = send_some(requests.end);
    } catch (const std::exception& failure) {
      fail(failure);
    }

    const Micros now = clock_.since_boot();
    if (requests.finish_by && (cursor_.next >= requests.end || now >= *requests.finish_by)) break;
    const Micros wake_at =
        std::min(requests.finish_by.value_or(now + kHour), session_ ? now + kHour : retry_at_);
    pollfd work{work_.descriptor(), POLLIN, 0};
    if (!has_more && wake_at > now) poll(&work, 1, static_cast<int>((wake_at - now) / kMillisecond) + 1);
  }
  reader_.reset();
  session_.reset();
}

// True if more could be sent at once.
bool SendingThread::send_some(std::int64_t end) {
  if (!session_) {
    unsent_ = cursor_.next;
    parcels_sent_ = 0;
    unconfirmed_.clear();
    session_ = destination_->open(work_);
  }
  if (unsent_ < end && session_->has_room()) send_next(end);
  std::optional<std::string> problem = session_->poll();
  advance_cursor();
  if (problem) report(std::move(problem));
  return unsent_ < end && session_->has_room();
}

void SendingThread::send_next(std::int64_t end) {
  if (!reader_) reader_.emplace(store_, vfs_);
  const std::optional<wire::Parcel> parcel = reader_->first_from(unsent_);
  if (!parcel || parcel->seal().number >= end) throw Error("seal {} cannot be read from the store", unsent_);
  const Seal& seal = parcel->seal();
  // Under a hold without a limit, what is missing was pruned before this destination was set or rewound.
  if (seal.number > unsent_ && destination_->description().max_hold)
    report(fmt::format("seals {} to {} were pruned before they were shipped", unsent_, seal.number - 1));
  if (parcel->is_complete()) {
    session_->send(*parcel);
    ++parcels_sent_;
  } else {
    report(fmt::format("seal {} is damaged and was not shipped; run 'ratchetlog verify'", seal.number));
  }
  unsent_ = seal.number + 1;
  unconfirmed_.push_back({{unsent_, seal.tail}, parcels_sent_});
}

void SendingThread::advance_cursor() {
  const Cursor before = cursor_;
  const std::size_t confirmed = session_->confirmed();
  for (; !unconfirmed_.empty() && unconfirmed_.front().parcels <= confirmed; unconfirmed_.pop_front())
    cursor_ = unconfirmed_.front().cursor;
  if (cursor_ == before) return;
  back_off_ = 0;
  report(std::nullopt);
}

void SendingThread::fail(const std::exception& failure) {
  if (session_) advance_cursor();
  session_.reset();
  reader_.reset();
  if (const std::optional<std::string> change = destination_->adapt_to(failure))
    return report(fmt::format("{}; {}", failure.what(), *change));
  back_off_ = std::clamp(2 * back_off_, 250 * kMillisecond, 30 * kSecond);
  retry_at_ = clock_.since_boot() + back_off_;
  report(failure.what());
}

void SendingThread::report(std::optional<std::string> error) {
  const std::lock_guard lock(mutex_);
  if (!requests_.rewind) progress_.cursor = cursor_;
  if (error) progress_.error = std::move(error);
  progressed_.notify();
}

}  // namespace ratchetlog::output
