#include "daemon/parse/file_survey.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "daemon/parse/calendar_names.hpp"

namespace ratchetlog {

void FileSurvey::add(std::string_view line) {
  if (!last_hour_.empty() && line.starts_with(last_hour_)) return;
  last_hour_.clear();
  const Header header = reader_.read(line, Transport::kFile);
  if (!header.time) return;
  const Timestamp& time = *header.time;
  order_ = with_date_seen(order_, time.order);
  has_open_date_ |= time.order >= DateOrder::kOpen;
  const auto shown = shown_in_order(time, order_);
  if (!shown) return;

  if (!time.has_year) {
    add_without_year(line, *shown);
    constexpr std::size_t kUpToHour = std::string_view("Mar  4 10:").size();
    if (line.size() > kUpToHour && line[kUpToHour - 1] == ':') last_hour_ = line.substr(0, kUpToHour);
  } else if (complete_times_ < 1000) {
    ++complete_times_;
    if (!first_complete_time_ && !has_open_date_) {
      first_complete_time_ = Dater(zone_).instant_of(time, 0);
    }
  }
}

void FileSurvey::add_without_year(std::string_view line, const CivilTime& shown) {
  const auto in_year = YearCounter::place_in_year(shown);
  if (!in_year) return;
  last_place_ = years_.advance(*in_year);
  if (!first_place_) {
    first_place_ = last_place_;
    first_words_ = line.substr(0, 16);
    first_date_ = shown;
  }
  if (shown.month == 2 && shown.day == 29) leap_year_ = YearCounter::year_of(last_place_);
}

int FileSurvey::first_year(Micros written_by) const {
  const Micros changed =
      YearCounter::place_in_year(to_civil(written_by + zone_.offsets_at(written_by).first)).value_or(0);
  const auto in_year = [](Micros place) { return place - YearCounter::year_of(place) * YearCounter::kYear; };
  const auto distance_to_change = [&](Micros place) {
    const Micros distance = std::abs(in_year(place) - changed);
    return std::min(distance, YearCounter::kYear - distance);
  };

  // The last lines may be from a wrong clock, or from an older file that was joined on.
  Micros end = last_place_;
  if (const auto before = years_.before_leap()) {
    if (distance_to_change(*before) < (last_place_ - *before > 30 * kDay ? kDay : 2 * kHour)) end = *before;
  }
  int year = latest_year_for(in_year(end), written_by) - YearCounter::year_of(end);
  if (distance_to_change(end) <= 7 * kDay) return year;

  // The file's date may be only that of a copy. A leap day or a weekday then knows better.
  constexpr int kYearsUntilCalendarsRepeat = 28;
  CivilTime first = first_date_;
  for (first.year = year; first.year > year - kYearsUntilCalendarsRepeat; --first.year) {
    const bool has_leap_day = !leap_year_ || std::chrono::year(first.year + *leap_year_).is_leap();
    if (has_leap_day && !contradicts_weekday(first_words_, first)) return first.year;
  }
  return year;
}

Micros FileSurvey::wall_at(Micros place, Micros written_by) const {
  const int years_on = YearCounter::year_of(place);
  return to_instant({.year = first_year(written_by) + years_on}).value_or(0) + place -
         years_on * YearCounter::kYear;
}

FileFacts FileSurvey::facts(Micros written_by) const {
  return {.first_year = first_place_ ? std::optional(first_year(written_by)) : std::nullopt, .order = order_};
}

std::optional<Micros> FileSurvey::start(Micros written_by) const {
  return first_place_ ? wall_at(*first_place_, written_by) : first_complete_time_;
}

std::optional<Micros> FileSurvey::end_without_year(Micros written_by) const {
  return first_place_ ? std::optional(wall_at(last_place_, written_by)) : std::nullopt;
}

}  // namespace ratchetlog
