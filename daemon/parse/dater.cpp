#include "daemon/parse/dater.hpp"

namespace ratchetlog {

std::optional<Micros> Dater::instant_of(const Timestamp& time, Micros now) {
  if (time.unreadable || time.order >= DateOrder::kOpen) return std::nullopt;
  const auto wall = time.has_year ? to_instant(time.shown) : in_latest_year(time.shown, now);
  const auto instants = wall ? instants_of(time, *wall) : std::nullopt;
  if (!instants) return std::nullopt;
  const auto [first, second] = *instants;
  return now <= first + (second - first) / 2 ? first : second;
}

std::optional<Dater::Instants> Dater::instants_of(const Timestamp& time, Micros wall) {
  if (!time.zone_name.empty()) return from_named_zone(time, wall);
  if (!time.utc_offset) return from_local(wall);
  return Instants{wall - *time.utc_offset, wall - *time.utc_offset};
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

Dater::Instants Dater::from_local(Micros wall) {
  if (cached_minute_ != wall / kMinute) {
    cached_minute_ = wall / kMinute;
    offsets_ = zone_.offsets_at(*cached_minute_ * kMinute);
    first_abbreviation_ = {};
  }
  return {wall - offsets_.first, wall - offsets_.second};
}

std::optional<Dater::Instants> Dater::from_named_zone(const Timestamp& time, Micros wall) {
  if (time.zone_name.find('/') != std::string_view::npos) {
    if (cached_zone_name_ != time.zone_name) {
      cached_zone_name_ = time.zone_name;
      cached_zone_ = TimeZone::in_database(time.zone_name);
    }
    if (!cached_zone_) return std::nullopt;
    const TimeZone::Offsets offsets = cached_zone_->offsets_at(wall);
    return Instants{wall - offsets.first, wall - offsets.second};
  }

  // What our own zone was called at that time goes before what the name means elsewhere.
  const auto [first, second] = from_local(wall);
  if (first_abbreviation_.empty()) {
    first_abbreviation_ = zone_.abbreviation_at(first);
    second_abbreviation_ = zone_.abbreviation_at(second);
  }
  const bool is_first = time.zone_name == first_abbreviation_;
  const bool is_second = time.zone_name == second_abbreviation_;
  if (is_first || is_second) return Instants{is_first ? first : second, is_second ? second : first};
  if (!time.utc_offset) return std::nullopt;
  return Instants{wall - *time.utc_offset, wall - *time.utc_offset};
}

}  // namespace ratchetlog
