// A stretch of time on the timeline, and the times that can be drawn at all.
#pragma once

#include <algorithm>

#include "schema/base/micros.hpp"

namespace ratchetlog {

// Inclusive.
struct TimeSpan {
  Micros from = 0;
  Micros to = 0;

  // A clock can step back, so the log's order says nothing of which is earlier.
  static TimeSpan between(Micros one, Micros other) { return {std::min(one, other), std::max(one, other)}; }

  bool contains(Micros time) const { return from <= time && time <= to; }
  Micros nearest(Micros time) const { return std::clamp(time, from, to); }
  TimeSpan joined(TimeSpan other) const { return {std::min(from, other.from), std::max(to, other.to)}; }
};

// The years 1970 to 2199. Only such times are drawn, so no sum or difference of them can overflow.
inline constexpr TimeSpan kDrawableTimes{0, 7'258'118'400 * kSecond - 1};

}  // namespace ratchetlog
