#include "daemon/output/follow/sending_thread.hpp"

#include <poll.h>

namespace ratchetlog::output {
namespace {

// A busy log would otherwise be searched for amendments after every seal.
constexpr Micros kBetweenLooks = 100 * kMillisecond;

// After a receiver has said where it is, waiting seals go before amendments for this long. So an amendment
// that keeps failing cannot hold them back.
constexpr Micros kSealsFirstFor = 5 * kSecond;

}  // namespace

SendingThread::SendingThread(std::filesystem::path store, const char* vfs,
                             std::unique_ptr<Destination> destination, Cursor start, Marks marks,
                             const Wakeup& progressed)
    : store_(std::move(store)),
      vfs_(vfs),
      progressed_(progressed),
      destination_(std::move(destination)),
      about_(destination_->description()),
      session_(destination_->open(work_)),
      cursor_(start),
      unsent_(start),
      confirmed_marks_(marks),
      sent_marks_(marks),
      progress_{start, std::move(marks)},
      thread_([this] { run(); }) {}

void SendingThread::send_before(std::int64_t number) {
  const std::lock_guard lock(mutex_);
  requests_.may_be_amended = about_.takes_amendments;
  if (std::exchange(requests_.end, number) != number || about_.takes_amendments) work_.notify();
}

void SendingThread::rewind(Cursor cursor) {
  const std::lock_guard lock(mutex_);
  requests_.rewind = progress_.cursor = cursor;
  work_.notify();
}

SendingThread::Progress SendingThread::take_progress() {
  const std::lock_guard lock(mutex_);
  Progress taken = progress_;
  progress_.error.reset();
  return taken;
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
    requests_.may_be_amended = false;
    lock.unlock();
    if (requests.rewind) rewind_now(*requests.rewind);
    may_be_amended_ = about_.takes_amendments && (may_be_amended_ || requests.may_be_amended);
    if (requests.finish_by) next_look_at_ = 0;

    bool has_more = false;
    try {
      if (clock_.since_boot() >= retry_at_) has_more = send_some(requests);
    } catch (const std::exception& failure) {
      fail(failure);
    }

    if (requests.finish_by && (is_done(requests.end) || clock_.since_boot() >= *requests.finish_by)) break;
    if (!has_more) wait_for_work(requests);
  }
  reader_.reset();
  session_.reset();
}

void SendingThread::rewind_now(Cursor cursor) {
  session_.reset();
  resend_until_ = std::max(resend_until_, cursor_.next);
  cursor_ = cursor;
  const auto marks = std::make_shared<AmendmentMarks>(*confirmed_marks_);
  marks->forget_from(cursor.next);
  confirmed_marks_ = marks;
}

bool SendingThread::is_done(std::int64_t end) const {
  return cursor_.next >= end && !may_be_amended_ && amended_.empty() && unconfirmed_.empty();
}

void SendingThread::wait_for_work(const Requests& requests) {
  const Micros now = clock_.since_boot();
  Micros wake_at = session_ ? now + session_->poll_within().value_or(kHour) : retry_at_;
  if (session_ && may_be_amended_ && session_->has_room()) wake_at = std::min(wake_at, next_look_at_);
  wake_at = std::min({wake_at, now + kHour, requests.finish_by.value_or(wake_at)});
  pollfd work{work_.descriptor(), POLLIN, 0};
  if (wake_at > now) poll(&work, 1, static_cast<int>((wake_at - now) / kMillisecond) + 1);
}

// True if more could be sent at once.
bool SendingThread::send_some(const Requests& requests) {
  if (!session_) open_session();
  if (session_->has_room()) {
    const Micros look_at =
        unsent_.next < requests.end ? std::max(next_look_at_, seals_first_until_) : next_look_at_;
    if (may_be_amended_ && amended_.empty() && clock_.since_boot() >= look_at) look_for_amendments();
    if (!amended_.empty()) {
      send_amendment();
    } else if (unsent_.next < requests.end) {
      send_next(requests.end);
    }
  }
  if (requests.finish_by && !has_unsent(requests.end) && !may_be_amended_) session_->hurry();
  std::optional<std::string> problem = session_->poll();
  if (const std::optional<std::int64_t> start = session_->take_start()) start_at(*start);
  advance_cursor();
  if (problem) report(std::move(problem));
  return has_unsent(requests.end) && session_->has_room();
}

void SendingThread::open_session() {
  unsent_ = cursor_;
  sent_marks_ = confirmed_marks_;
  amended_.clear();
  may_be_amended_ = about_.takes_amendments;
  parcels_sent_ = 0;
  unconfirmed_.clear();
  session_ = destination_->open(work_);
}

// The receiver may have been restored from a backup, or have more than the cursor knows.
void SendingThread::start_at(std::int64_t seal) {
  if (cursor_.next < resend_until_) seal = std::min(seal, cursor_.next);
  const std::optional<SealRow> previous = reader().store().queries.seal(seal - 1);
  const auto marks = std::make_shared<AmendmentMarks>(*confirmed_marks_);
  marks->doubt(reader().store(), seal);
  sent_marks_ = confirmed_marks_ = marks;
  unsent_ = cursor_ = {seal, previous ? previous->seal.tail : Digest{}};
  seals_first_until_ = clock_.since_boot() + kSealsFirstFor;
  is_failing_ = false;
  report(std::nullopt);
}

wire::ParcelReader& SendingThread::reader() { return reader_ ? *reader_ : reader_.emplace(store_, vfs_); }

void SendingThread::send_next(std::int64_t end) {
  const std::optional<wire::Parcel> parcel = reader().first_from(unsent_.next);
  if (!parcel || parcel->seal().number >= end)
    throw Error("seal {} cannot be read from the store", unsent_.next);
  const Seal& seal = parcel->seal();
  // Under a hold without a limit, what is missing was pruned before this destination was set or rewound.
  if (seal.number > unsent_.next && about_.max_hold)
    report(fmt::format("seals {} to {} were pruned before they were shipped", unsent_.next, seal.number - 1));
  if (seal.number > unsent_.next) session_->pass_over(Gap::kPruned);
  if (parcel->is_complete()) {
    session_->send(*parcel);
    ++parcels_sent_;
  } else {
    session_->pass_over(Gap::kDamaged);
    report(fmt::format("seal {} is damaged and was not shipped; run 'ratchetlog verify'", seal.number));
  }
  unsent_ = {seal.number + 1, seal.tail};
  unconfirmed_.push_back({unsent_, parcels_sent_});
  may_be_amended_ = about_.takes_amendments;
}

void SendingThread::look_for_amendments() {
  const auto marks = std::make_shared<AmendmentMarks>(*sent_marks_);
  AmendmentMarks::News news = marks->take_news(reader().store(), unsent_.next);
  if (!news.seals.empty() || news.has_more) sent_marks_ = marks;
  amended_ = std::move(news.seals);
  may_be_amended_ = news.has_more;
  next_look_at_ = news.has_more ? 0 : clock_.since_boot() + kBetweenLooks;
}

// A seal that has been pruned since needs none.
void SendingThread::send_amendment() {
  const std::int64_t number = amended_.extract(amended_.begin()).value();
  std::optional<wire::Parcel> parcel = reader().first_from(number);
  if (parcel && parcel->seal().number == number && parcel->is_complete()) {
    session_->amend({std::move(*parcel), reader().store().queries.attestations(number)});
    ++parcels_sent_;
  }
  if (amended_.empty()) unconfirmed_.push_back({unsent_, parcels_sent_, sent_marks_});
}

void SendingThread::advance_cursor() {
  const std::size_t waiting = unconfirmed_.size();
  const std::size_t confirmed = session_->confirmed();
  for (; !unconfirmed_.empty() && unconfirmed_.front().parcels <= confirmed; unconfirmed_.pop_front()) {
    cursor_ = unconfirmed_.front().cursor;
    if (unconfirmed_.front().marks) confirmed_marks_ = unconfirmed_.front().marks;
  }
  if (unconfirmed_.size() == waiting) return;
  if (cursor_.next >= resend_until_) resend_until_ = 0;
  back_off_ = 0;
  is_failing_ = false;
  report(std::nullopt);
}

void SendingThread::fail(const std::exception& failure) {
  if (session_) advance_cursor();
  session_.reset();
  reader_.reset();
  if (const std::optional<std::string> change = destination_->adapt_to(failure))
    return report(change->empty() ? std::nullopt
                                  : std::optional(fmt::format("{}; {}", failure.what(), *change)));
  back_off_ = std::clamp(2 * back_off_, 250 * kMillisecond, about_.longest_back_off);
  retry_at_ = clock_.since_boot() + back_off_;
  is_failing_ = true;
  report(failure.what());
}

void SendingThread::report(std::optional<std::string> error) {
  const std::lock_guard lock(mutex_);
  if (!requests_.rewind) progress_.cursor = cursor_;
  progress_.marks = confirmed_marks_;
  progress_.is_failing = is_failing_;
  if (error) progress_.error = std::move(error);
  progressed_.notify();
}

}  // namespace ratchetlog::output
