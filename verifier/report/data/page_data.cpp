#include "verifier/report/data/page_data.hpp"

namespace ratchetlog {
namespace {

constexpr Micros kCloseUpBefore = 8 * kMinute;
constexpr Micros kCloseUpAfter = 4 * kMinute;
constexpr std::size_t kMaxKindsOfWarning = 24;
constexpr int kWarningSeverity = 4;

}  // namespace

PageData::PageData(const Request& request)
    : outages(request.break_in.time), now_(kDrawableTimes.nearest(request.now)) {
  const std::optional<Micros> break_in = request.break_in.time;
  if (!break_in || !kDrawableTimes.contains(*break_in)) return;
  close_up.emplace(TimeSpan{kDrawableTimes.nearest(*break_in - kCloseUpBefore), *break_in + kCloseUpAfter});
  reach(*break_in);
}

void PageData::count(Micros time, Lane lane) {
  whole.add(time, lane);
  if (close_up) close_up->add(time, lane);
}

void PageData::reach(Micros time) {
  whole.reach(time);
  if (close_up) close_up->reach(time);
}

void PageData::add(const Seal& seal) {
  Micros time = seal.sealed_at;
  if (!kDrawableTimes.contains(time)) {
    ++undrawable_times;
    time = seal_ ? seal_->drawn.to : kDrawableTimes.nearest(time);
  }
  const bool has_start = !seal.closes() && kDrawableTimes.contains(seal.earliest);
  const TimeSpan drawn{has_start ? std::min(seal.earliest, time) : time, time};
  seal_before_ = std::exchange(
      seal_, SeenSeal{seal.number, seal.period, seal.first_seq, seal.stops(), seal.sealed_at, drawn});

  reach(time);
  seal_times.add(seal, drawn);
  excerpt.add(seal);
  if (!seal_before_) return;
  // Before the first entry, absent seals are most likely pruned ones, and would use up the pins.
  const bool follows_hole = seal.number != seal_before_->number + 1 && excerpt.entries() > 0;
  if (follows_hole || seal.extensions.discontinuity) seal_times.pin();
  // If whole periods are gone, nothing says when the daemon came back.
  if (seal_before_->stops && seal.period == seal_before_->period + 1) note_outage(false);
}

void PageData::add(const Entry& entry) {
  count(drawn_time(entry), lane_of(entry.trust));
  if (excerpt.add(entry)) seal_times.pin();
  if (entry.trust != Trust::kTampered && entry.record.transport == Transport::kSelf) note_event(entry);
}

// Anyone can have written a damaged entry's time, so it is held to the seals around it.
Micros PageData::drawn_time(const Entry& entry) {
  const Micros claimed = entry.record.received_at;
  if (!seal_) return TimeSpan{kDrawableTimes.from, now_}.nearest(claimed);
  if (entry.trust != Trust::kTampered) {
    if (kDrawableTimes.contains(claimed)) return claimed;
    ++undrawable_times;
    return seal_->drawn.to;
  }
  if (entry.period) return seal_->drawn.nearest(claimed);
  if (entry.seq >= seal_->first_seq) return TimeSpan::between(seal_->drawn.to, now_).nearest(claimed);
  return TimeSpan::between(seal_before_.value_or(*seal_).drawn.to, seal_->drawn.from).nearest(claimed);
}

void PageData::note_outage(bool crashed) {
  outages.add({crashed, seal_before_->claimed, seal_->claimed,
               TimeSpan::between(seal_before_->drawn.to, seal_->drawn.to), seal_before_->period == 0});
  count(seal_before_->drawn.to, crashed ? Lane::kCrashed : Lane::kStopped);
}

void PageData::note_event(const Entry& entry) {
  const Record& record = entry.record;
  const std::string_view kind = first_bytes(record.text(record.msgid), Quote::kMaxName);
  if (kind == "recovered" && seal_before_) return note_outage(true);
  if (!record.priority || *record.priority % 8 > kWarningSeverity) return;
  if (warnings.size() == kMaxKindsOfWarning && !warnings.contains(kind)) return;
  Warnings& of_kind = warnings[std::string(kind)];
  ++of_kind.count;
  of_kind.last = excerpt.newest();
}

}  // namespace ratchetlog
