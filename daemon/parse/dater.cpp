#include "daemon/parse/dater.hpp"

namespace ratchetlog {

std::optional<Micros> Dater::instant_of(const Timestamp& time, Micros now) {
  const auto wall = time.has_year ? to_instant(time.shown) : in_latest_year(time.shown, now);
  if (!wall) return std::nullopt;
  if (time.utc_offset) return *wall - *time.utc_offset;

  const Micros instant = from_local(*wall, now);
  if (!time.unsure_zone.empty() && time.unsure_zone != zone_.abbreviation_at(instant)) return std::nullopt;
  return instant;
}

std::optional<Micros> Dater::in_latest_year(CivilTime shown, Micros now) {
  if (cached_day_ != now / kDay) {
    cached_day_ = now / kDay;
    latest_year_ = to_civil(now).year;
    if (to_civil(now).month == 12) ++latest_year_;
  }
  // Leap days can be eight years apart.
  for (shown.year = latest_year_; shown.year >= latest_year_ - 9; --shown.year) {
    if (const auto wall = to_instant(shown); wall && *wall - kMaxLead <= now) return wall;
  }
  return std::nullopt;
}

Micros Dater::from_local(Micros wall, Micros now) {
  if (cached_minute_ != wall / kMinute) {
    cached_minute_ = wall / kMinute;
    offsets_ = zone_.offsets_at(*cached_minute_ * kMinute);
  }
  const Micros first = wall - offsets_.first;
  const Micros second = wall - offsets_.second;
  return now <= first + (second - first) / 2 ? first : second;
}

}  // namespace ratchetlog
