// How old a period is, though the host's clock may have been wrong. The daemon prunes by this, and the
// verifier judges a prune by it.
#pragma once

#include <algorithm>
#include <limits>

#include "schema/base/micros.hpp"

namespace ratchetlog {

// Clocks that differ by less are taken to agree.
inline constexpr Micros kClockTolerance = kHour;

// 2024-01-01. No log is older, so an earlier date comes from a clock that was never set.
inline constexpr Micros kEarliestPossibleTime = 1'704'067'200 * kSecond;

class PeriodDating {
 public:
  // Give the times of the closing seals, in the order of the log.
  void add(Micros closed_at) {
    latest_ = std::max(latest_, closed_at);
    last_ = closed_at;
  }

  // In place of add(), for a seal whose time a person vouches for: nothing before it is younger.
  void restart_at(Micros closed_at) { latest_ = last_ = closed_at; }

  // No period so far is younger than this, unless the clock was behind.
  Micros latest() const { return latest_; }

  // If so, the last period may be as young as the next closing seal of which this is false.
  bool clock_was_behind() const { return clock_had_gone_back() || last_ < kEarliestPossibleTime; }
  bool clock_had_gone_back() const { return latest_ > 0 && last_ < latest_ - kClockTolerance; }

 private:
  Micros latest_ = std::numeric_limits<Micros>::min();
  Micros last_ = latest_;
};

// A discontinuity is accepted to explain a restart, when a clock is least to be relied on.
inline bool can_vouch_for_time(Micros closed_at, bool is_discontinuity) {
  return !is_discontinuity && closed_at >= kEarliestPossibleTime;
}

}  // namespace ratchetlog
