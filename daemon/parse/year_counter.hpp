// Counts the New Years between the lines of a file whose times have no year, from their order alone.
#pragma once

#include <optional>

#include "schema/base/calendar.hpp"

namespace ratchetlog {

class YearCounter {
 public:
  // A place is the time since the first line's year began, on a calendar in which every year has a leap day.
  static constexpr Micros kYear = 366 * kDay;

  // The place of a date in its own year. Nothing if no year has that date.
  static std::optional<Micros> place_in_year(CivilTime shown);

  // The year of a place, where the first line's is 0.
  static int year_of(Micros place);

  // The place of the next line, given its place in its own year.
  Micros advance(Micros in_year);

  // If the latest lines are a leap away from the rest, as those of a host with an unset clock are, the
  // place of the last line before the leap.
  std::optional<Micros> before_leap() const { return before_leap_; }

 private:
  std::optional<Micros> last_;
  bool last_step_was_short_ = false;
  std::optional<Micros> before_leap_;
  Micros after_leap_ = 0;
};

}  // namespace ratchetlog
