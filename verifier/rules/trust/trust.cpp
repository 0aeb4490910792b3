#include "verifier/rules/trust/trust.hpp"

#include <algorithm>

#include "verifier/rules/trust/dating.hpp"

namespace ratchetlog {

std::string_view name_of(Trust trust) {
  static constexpr std::array<std::string_view, 4> kNames{"trusted", "suspect", "post-compromise",
                                                          "tampered"};
  return kNames.at(static_cast<std::size_t>(trust));
}

void PeriodSet::add(std::int64_t first, std::int64_t last) {
  if (first > last) return;
  // Takes in every run that it overlaps or touches.
  for (auto next = last_by_first_.upper_bound(last + 1); next != last_by_first_.begin();) {
    const auto run = std::prev(next);
    if (run->second + 1 < first) break;
    first = std::min(first, run->first);
    last = std::max(last, run->second);
    next = last_by_first_.erase(run);
  }
  last_by_first_.emplace(first, last);
}

bool PeriodSet::contains(std::int64_t period) const {
  const auto next = last_by_first_.upper_bound(period);
  return next != last_by_first_.begin() && period <= std::prev(next)->second;
}

void TrustedPeriods::add(const Closing& closing) {
  const auto in_time = [&](Micros time) { return time < break_in_ - kErasureMargin; };
  // Accepting a seal says nothing for its own period if that ended in a break, or seemingly too late.
  const bool is_sound = in_time(closing.closed_at) && !closing.discontinuity;
  const bool is_trusted = is_sound && (closing.period == may_be_trusted_ || closing.accepted);
  may_be_trusted_.reset();
  if (!is_trusted && !closing.accepted) return;

  if (!closing.deadline) last_stop_ = closing.closed_at;
  if (!closing.deadline || in_time(*closing.deadline)) may_be_trusted_ = closing.period + 1;
  if (is_trusted) trusted_.add(closing.period, closing.period);
}

Trust trust_of_entry(const BreakIn& break_in, const TrustedPeriods& by_time, std::int64_t period,
                     Micros received_at) {
  if (break_in.period && period >= *break_in.period) return Trust::kPostCompromise;
  if (!break_in.time || by_time.contains(period)) return Trust::kTrusted;
  return received_at < *break_in.time ? Trust::kSuspect : Trust::kPostCompromise;
}

bool is_trusted_by_arrival(const BreakIn& break_in, std::int64_t period, std::optional<Micros> arrived_at) {
  if (!break_in.time || !arrived_at || (break_in.period && period >= *break_in.period)) return false;
  return *arrived_at >= kEarliestPossibleTime && *arrived_at < *break_in.time;
}

}  // namespace ratchetlog
