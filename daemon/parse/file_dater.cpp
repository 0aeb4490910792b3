#include "daemon/parse/file_dater.hpp"

#include <cstdlib>

namespace ratchetlog {
namespace {

// A clock in any zone is less than this ahead of UTC.
constexpr Micros kMostZoneLead = kDay;

// How far out of order neighbouring lines may be without a clock having been set back.
constexpr Micros kMostDisorder = 3 * kMinute;

std::optional<Micros> wall_in_year(CivilTime shown, int year) {
  shown.year = year;
  return to_instant(shown);
}

}  // namespace

DateOrder with_date_seen(DateOrder order, DateOrder seen) {
  if (seen != DateOrder::kMonthFirst && seen != DateOrder::kDayFirst) return order;
  return order == DateOrder::kNoChoice || order == seen ? seen : DateOrder::kOpen;
}

std::optional<CivilTime> shown_in_order(const Timestamp& time, DateOrder order) {
  if (time.unreadable) return std::nullopt;
  if (time.order < DateOrder::kOpen || order == DateOrder::kMonthFirst) return time.shown;
  if (time.order != DateOrder::kOpen || order != DateOrder::kDayFirst) return std::nullopt;
  CivilTime shown = time.shown;
  std::swap(shown.month, shown.day);
  return shown;
}

int latest_year_for(Micros place_in_year, Micros written_by) {
  const CivilTime latest = to_civil(written_by + kMostZoneLead);
  return place_in_year <= YearCounter::place_in_year(latest) ? latest.year : latest.year - 1;
}

void FileDater::begin_file(const FileFacts& facts) {
  facts_.order = facts.order;
  if (!facts.first_year) return;
  facts_ = facts;
  year_is_guessed_ = false;
  years_ = {};
}

std::optional<Micros> FileDater::instant_of(const Timestamp& time, Micros written_by) {
  facts_.order = with_date_seen(facts_.order, time.order);
  const auto shown = shown_in_order(time, facts_.order);
  if (!shown) return std::nullopt;
  const auto wall = time.has_year ? to_instant(*shown) : wall_with_year(*shown, written_by);
  if (!wall) return std::nullopt;
  if (time.has_year) last_full_wall_ = wall;
  const auto instants = dater_.instants_of(time, *wall);
  if (!instants) return std::nullopt;
  const Micros instant = pass_of(*instants, written_by);
  const bool is_late = last_instant_ > instant && last_instant_ <= instant + kMostDisorder;
  if (!is_late) last_instant_ = instant;
  return instant;
}

std::optional<Micros> FileDater::wall_with_year(CivilTime shown, Micros written_by) {
  const auto in_year = YearCounter::place_in_year(shown);
  if (!in_year) return std::nullopt;
  const int years_on = YearCounter::year_of(years_.advance(*in_year));
  if (!facts_.first_year) {
    facts_.first_year = latest_year_for(*in_year, written_by);
    year_is_guessed_ = true;
  }
  if (facts_.year_is_stated) return wall_in_year(shown, *facts_.first_year + years_on);

  // A line lies beside the latest that had a year. In a file that is being written, it lies beside the
  // present.
  const auto settled_by = [&](Micros neighbour) {
    const int year = latest_year_for(*in_year, neighbour);
    const auto wall = wall_in_year(shown, year);
    if (wall && neighbour - *wall < kDay) facts_.first_year = year - years_on;
  };
  if (year_is_guessed_) settled_by(written_by);
  if (last_full_wall_) settled_by(*std::exchange(last_full_wall_, std::nullopt));

  const int year = *facts_.first_year + years_on;
  const auto wall = wall_in_year(shown, year);
  if (!wall || *wall <= written_by + kMostZoneLead) return wall;
  // Just after the file's last change, a fast clock is as likely as last year.
  if (*wall <= written_by + Dater::kMaxLead) return std::nullopt;
  return wall_in_year(shown, latest_year_for(*in_year, written_by));
}

Micros FileDater::pass_of(Dater::Instants instants, Micros written_by) const {
  const auto [first, second] = instants;
  if (first == second) return first;
  if (last_instant_ > first + kMostDisorder) return second;
  return std::abs(written_by - second) < kMostDisorder ? second : first;
}

}  // namespace ratchetlog
