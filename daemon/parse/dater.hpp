// Supplies the year and the zone that a timestamp leaves out, by the rules in docs/reference/parsing.md.
#pragma once

#include <optional>
#include <utility>

#include "daemon/parse/time_zone.hpp"
#include "daemon/parse/timestamp.hpp"

namespace ratchetlog {

class Dater {
 public:
  // How far ahead of `now` a time without a year may be before it counts as last year's.
  static constexpr Micros kMaxLead = 7 * kDay;

  explicit Dater(TimeZone zone) : zone_(std::move(zone)) {}

  // Nothing if there is no such date, or its zone is in doubt.
  std::optional<Micros> instant_of(const Timestamp& time, Micros now);

 private:
  std::optional<Micros> in_latest_year(CivilTime shown, Micros now);
  Micros from_local(Micros wall, Micros now);

  TimeZone zone_;

  // Neighbouring messages nearly always share these.
  std::optional<Micros> cached_day_;
  int latest_year_ = 0;
  std::optional<Micros> cached_minute_;
  TimeZone::Offsets offsets_;
};

}  // namespace ratchetlog
