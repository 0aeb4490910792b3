// A first pass over a file's lines, to learn what only its later lines can tell about its earlier ones.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "daemon/parse/file_dater.hpp"
#include "daemon/parse/header_reader.hpp"

namespace ratchetlog {

class FileSurvey {
 public:
  explicit FileSurvey(TimeZone zone) : zone_(std::move(zone)) {}

  void add(std::string_view line);

  // False once so many times have been complete that the rest of the file need not be seen.
  bool wants_more() const { return complete_times_ < 1000 || first_place_ || has_open_date_; }

  // For a file that was last changed at `written_by`, which its last line cannot follow.
  FileFacts facts(Micros written_by) const;

  // Whether some times lack their year.
  bool lacks_years() const { return first_place_.has_value(); }

  // The first and the last time in the file. Without a year of their own, they are good to a day or so.
  std::optional<Micros> start(Micros written_by) const;
  std::optional<Micros> end_without_year(Micros written_by) const;

 private:
  void add_without_year(std::string_view line, const CivilTime& shown);
  int first_year(Micros written_by) const;
  Micros wall_at(Micros place, Micros written_by) const;

  TimeZone zone_;
  HeaderReader reader_;
  std::string last_hour_;  // How the line before began, if that gave its month, day and hour.
  int complete_times_ = 0;
  std::optional<Micros> first_complete_time_;
  DateOrder order_ = DateOrder::kNoChoice;
  bool has_open_date_ = false;

  YearCounter years_;
  std::optional<Micros> first_place_;
  std::string first_words_;  // Of that line, where its weekday may be.
  CivilTime first_date_;
  Micros last_place_ = 0;
  std::optional<int> leap_year_;  // The year, counted from the first, that has a 29 February.
};

}  // namespace ratchetlog
