#include "daemon/seal/pacer.hpp"

#include "schema/base/duration.hpp"

namespace ratchetlog {
namespace {

// A period closes this much before its deadline, which is for the key to be gone by.
constexpr Micros kClosingLead = 250 * kMillisecond;
constexpr Micros kClockStep = kSecond;
constexpr Micros kUrgentSpacing = kSecond;
constexpr Micros kRetryInterval = kSecond;

// Fewer are hashed in less time than it takes to start a thread.
constexpr std::size_t kRecordsWorthAThread = 512;

}  // namespace

Pacer::Pacer(Sealer& sealer, const Folder& folder, Host& host, const Pace& pace)
    : sealer_(sealer), host_(host), space_(sealer, folder, host, pace.max_size), pace_(pace) {}

void Pacer::write(const std::function<void()>& work) {
  space_.write(work);
  follow_new_period();
}

void Pacer::start() {
  space_.write_and_checkpoint([&] { sealer_.start(pace_.interval); });
  follow_new_period();
}

void Pacer::stop() {
  sealer_.note({"stopped", "stopped"});
  space_.write_and_checkpoint([&] { sealer_.stop(); });
  follow_new_period();
}

void Pacer::close_period() {
  // A closing that failed only at the key's erasure must not be made twice.
  const std::int64_t period = sealer_.signer().period();
  write([&] {
    sealer_.signer().period() == period ? sealer_.close_period(pace_.interval) : sealer_.catch_up();
  });
}

double Pacer::rekey(const sign::SchemePtr& scheme) {
  double done = 0;
  try {
    write([&] { done = sealer_.rekey(scheme, pace_.interval); });
  } catch (const Error& error) {
    throw Error("{}; {}", error.what(), sealer_.give_up_rekey());
  }
  return done;
}

// Runs only once the old key is gone, so that it can tell whether that was in time.
void Pacer::follow_new_period() {
  if (period_ == sealer_.signer().period()) return;
  const Micros late = host_.since_boot() - (period_began_ + announced_interval_);
  if (period_ >= 0 && late > kErasureMargin) {
    ++missed_deadlines_;
    sealer_.note(
        Event::warning("deadline-missed", fmt::format("the key of period {} outlived its deadline by {}",
                                                      period_, format_duration(late / kSecond * kSecond))));
  }
  const ClosingTime& closing = sealer_.last_closing();
  period_ = sealer_.signer().period();
  announced_interval_ = closing.interval;
  period_began_ = closing.since_boot;
  clock_offset_ = closing.wall - closing.since_boot;
  must_close_ = false;
  if (std::exchange(urgent_, false)) last_urgent_closing_ = period_began_;
}

// Slewing moves both clocks alike, so only a step changes the distance between them.
bool Pacer::clock_has_stepped() {
  const Micros before = host_.since_boot();
  const Micros wall = host_.wall();
  const Micros after = host_.since_boot();
  const Micros step = wall - after - clock_offset_;
  if (step < kClockStep && step + (after - before) > -kClockStep) return false;

  clock_offset_ += step;
  const Micros rounded = (std::abs(step) + kSecond / 2) / kSecond * kSecond;
  sealer_.note(Event::warning(
      "clock-stepped",
      fmt::format("the clock stepped {} by {}", step > 0 ? "forward" : "back", format_duration(rounded))));
  return true;
}

Micros Pacer::closing_due() const {
  const bool is_full = static_cast<std::uint64_t>(sealer_.records_in_period()) >= pace_.threshold;
  if (must_close_ || is_full || sealer_.period_is_spent()) return period_began_;
  const Micros by_interval =
      period_began_ + announced_interval_ - std::min(kClosingLead, announced_interval_ / 20);
  if (!urgent_) return by_interval;
  return std::min(by_interval, last_urgent_closing_ ? *last_urgent_closing_ + kUrgentSpacing : period_began_);
}

Micros Pacer::do_what_is_due() {
  write([&] { sealer_.catch_up(); });
  // After a step, the announced deadline no longer says when the key will go, so a new one is due.
  if (clock_has_stepped()) must_close_ = true;
  write([&] { sealer_.seal_events(); });
  if (closing_due() <= host_.since_boot()) close_period();
  space_.tend();
  write([&] { sealer_.seal_events(); });
  const Micros wait = std::max<Micros>(closing_due() - host_.since_boot(), 0);
  return !sealer_.is_behind() && !space_.wal_is_blocked() ? wait : std::min(wait, kRetryInterval);
}

void Pacer::seal_now(std::span<const Event> events, const Bookmarks& moved) {
  do_what_is_due();
  write([&] { sealer_.seal_now(events, moved); });
}

void Pacer::look_ahead(std::span<Batch* const> queue) {
  std::int64_t seq = sealer_.head().next.seq;
  auto in_period = static_cast<std::uint64_t>(sealer_.records_in_period());
  for (Batch* batch : queue) {
    in_period += batch->unsealed();
    if (in_period > pace_.threshold) return;  // It will be split, which voids the work.
    if (batch != queue.front() && !batch->prepared.valid() && batch->records.size() >= kRecordsWorthAThread)
      batch->prepared = sealer_.prepare_ahead(seq, batch->records);
    seq += static_cast<std::int64_t>(batch->unsealed());
  }
}

void Pacer::seal_some(Batch& batch) {
  const auto in_period = static_cast<std::uint64_t>(sealer_.records_in_period());
  const std::uint64_t period_room = pace_.threshold > in_period ? pace_.threshold - in_period : 1;
  const auto wanted =
      std::span(batch.records).subspan(batch.sealed, std::min<std::uint64_t>(batch.unsealed(), period_room));

  const std::size_t count = space_.admit(wanted);
  Bookmarks moved;
  for (const Batch::Bookmark& bookmark : batch.bookmarks) {
    if (bookmark.record >= batch.sealed && bookmark.record < batch.sealed + count)
      moved[bookmark.name] = bookmark.place;
  }
  sealer_.seal_messages(wanted.first(count), moved,
                        batch.prepared.valid() ? std::optional(batch.prepared.get()) : std::nullopt);
  batch.sealed += count;
  if (batch.urgent && batch.unsealed() == 0) urgent_ = true;
}

}  // namespace ratchetlog
