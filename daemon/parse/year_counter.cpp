#include "daemon/parse/year_counter.hpp"

#include <algorithm>
#include <cstdlib>

namespace ratchetlog {
namespace {

// A line may be late, or from a host in another zone, and files may have been joined in the wrong order. But
// a December line weeks "before" one of January is more likely eleven months after it.
constexpr Micros kMostBackWithinYear = 90 * kDay;
constexpr Micros kMostBackOverNewYear = 15 * kHour;

// The step from `from` to a place that is `in_year`, going back no further than `most_back`.
Micros step_to(Micros in_year, Micros from, Micros most_back) {
  constexpr Micros kYear = YearCounter::kYear;
  return ((in_year - from + most_back) % kYear + kYear) % kYear - most_back;
}

}  // namespace

std::optional<Micros> YearCounter::place_in_year(CivilTime shown) {
  constexpr Micros kStartOf2000 = 946'684'800 * kSecond;
  shown.year = 2000;
  shown.second = std::min(shown.second, 59);
  const auto wall = to_instant(shown);
  return wall ? std::optional(*wall - kStartOf2000) : std::nullopt;
}

int YearCounter::year_of(Micros place) {
  return static_cast<int>((place < 0 ? place - kYear + 1 : place) / kYear);
}

Micros YearCounter::advance(Micros in_year) {
  if (!last_) return *(last_ = in_year);
  Micros step = step_to(in_year, *last_, kMostBackWithinYear);
  if (step < -kMostBackOverNewYear && year_of(*last_ + step) != year_of(*last_)) step += kYear;
  const bool is_short = std::abs(step) < kDay;

  if (before_leap_ && !is_short) {
    // The lines are back where they left off, so those between had a wrong clock.
    if (const Micros resumed = step_to(in_year, *before_leap_, kHour); resumed < kDay) {
      last_ = *before_leap_ + resumed;
      before_leap_.reset();
      last_step_was_short_ = true;
      return *last_;
    }
  }
  // Where lines are months apart anyway, a leap is no sign of a wrong clock, unless it is to 1 January.
  if (!is_short && (last_step_was_short_ || in_year < kDay)) {
    before_leap_ = last_;
    after_leap_ = *last_ + step;
  } else if (*last_ + step - after_leap_ > 7 * kDay) {
    before_leap_.reset();
  }
  last_step_was_short_ = is_short;
  // The bound keeps the sum from overflowing. No date lies that far on.
  return *(last_ = std::min(*last_ + step, 10'000 * kYear + in_year));
}

}  // namespace ratchetlog
