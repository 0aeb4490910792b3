#include "verifier/fleet/silences.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "verifier/report/data/time_span.hpp"

namespace ratchetlog {
namespace {

std::optional<SilenceCause> cause_between(const Seal& earlier, const Seal& later,
                                          std::optional<Micros> deadline) {
  if (later.extensions.discontinuity) return SilenceCause::kDiscontinuity;
  // A new log is born stopped, and has missed nothing by that.
  if (earlier.stops()) return earlier.period == 0 ? std::nullopt : std::optional(SilenceCause::kStop);
  if (!deadline) return std::nullopt;
  const Micros limit = kDrawableTimes.nearest(*deadline) + kErasureMargin;
  if (earlier.sealed_at <= limit && later.sealed_at > limit) return SilenceCause::kLateSeal;
  return std::nullopt;
}

}  // namespace

std::string_view name_of(SilenceCause cause) {
  constexpr std::array kNames{"stop", "crash", "late", "discontinuity"};
  return kNames.at(static_cast<std::size_t>(cause));
}

void SilenceCounter::add(const Seal& seal) {
  count_pending();
  if (counted_ && last_counted_ && seal.number > counted_->last) {
    previous_ = std::exchange(last_counted_, std::nullopt);
    deadline_ = silences_.deadline;
  }
  const bool was_counted = counted_ && seal.number > counted_->first && seal.number <= counted_->last;
  if (previous_ && !was_counted) {
    const std::optional<SilenceCause> cause = cause_between(*previous_, seal, deadline_);
    pending_is_silence_ = cause.has_value();
    pending_ = Silence{cause.value_or(SilenceCause::kCrash), kDrawableTimes.nearest(previous_->sealed_at),
                       kDrawableTimes.nearest(seal.sealed_at), seal.number != previous_->number + 1};
  }
  if (seal.closes()) deadline_ = seal.deadline;
  previous_ = seal;

  const RowSpan seen = silences_.seals.value_or(RowSpan::only(seal.number));
  silences_.seals = RowSpan{std::min(seen.first, seal.number), std::max(seen.last, seal.number)};
  if (!counted_ || seal.number > counted_->last) silences_.deadline = deadline_;
}

void SilenceCounter::add_crash() {
  if (!pending_) return;
  if (pending_->cause != SilenceCause::kDiscontinuity) pending_->cause = SilenceCause::kCrash;
  pending_is_silence_ = true;
}

void SilenceCounter::count_pending() {
  const std::optional<Silence> silence = std::exchange(pending_, std::nullopt);
  if (!silence || !pending_is_silence_) return;
  ++silences_.count;
  silences_.seconds += silence->seconds();
  std::vector<Silence>& longest = silences_.longest;
  longest.insert(std::ranges::upper_bound(longest, silence->from, {}, &Silence::from), *silence);
  if (longest.size() > Silences::kMostListed)
    longest.erase(std::ranges::min_element(longest, {}, &Silence::seconds));
}

Silences SilenceCounter::finish() {
  count_pending();
  return silences_;
}

}  // namespace ratchetlog
