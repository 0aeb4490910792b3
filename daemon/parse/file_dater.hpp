// Dates the lines of one file. What a timestamp leaves open is settled by the lines before it: the year, the
// pass through the hour that autumn repeats, and whether the day or the month comes first.
#pragma once

#include <optional>
#include <utility>

#include "daemon/parse/dater.hpp"
#include "daemon/parse/year_counter.hpp"

namespace ratchetlog {

// What is known of a file before its first line is read.
struct FileFacts {
  std::optional<int> first_year;  // Of the first time that has none.
  bool year_is_stated = false;    // By a person, so that it holds even if it contradicts the file's date.
  DateOrder order = DateOrder::kNoChoice;  // kOpen if the file has both.
};

// What `order` becomes once a file has also shown a date in the order `seen`.
DateOrder with_date_seen(DateOrder order, DateOrder seen);

// `time` with its month and day as a file in that `order` means them. Nothing if they are in doubt.
std::optional<CivilTime> shown_in_order(const Timestamp& time, DateOrder order);

// The latest year in which a file that was written by `written_by` can have reached that place in the year.
int latest_year_for(Micros place_in_year, Micros written_by);

class FileDater {
 public:
  explicit FileDater(TimeZone zone) : dater_(std::move(zone)) {}

  // Without a first year, the count of years goes on from the lines before.
  void begin_file(const FileFacts& facts);

  // `written_by` is when the file last changed. Nothing if the time is in doubt.
  std::optional<Micros> instant_of(const Timestamp& time, Micros written_by);

 private:
  std::optional<Micros> wall_with_year(CivilTime shown, Micros written_by);
  Micros pass_of(Dater::Instants instants, Micros written_by) const;

  Dater dater_;
  FileFacts facts_;
  bool year_is_guessed_ = false;  // From the first line alone.
  YearCounter years_;
  std::optional<Micros> last_full_wall_;  // Of the latest time that had its own year.
  std::optional<Micros> last_instant_;
};

}  // namespace ratchetlog
