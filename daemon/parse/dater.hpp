// Supplies the year and the zone that a timestamp leaves out, by the rules in docs/reference/parsing.md.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "daemon/parse/time_zone.hpp"
#include "daemon/parse/timestamp.hpp"

namespace ratchetlog {

class Dater {
 public:
  // How far ahead of `now` a time without a year may be before it counts as last year's.
  static constexpr Micros kMaxLead = 7 * kDay;

  // When a clock showed some time. The two differ in the hour that autumn repeats.
  struct Instants {
    Micros first = 0;
    Micros second = 0;
  };

  explicit Dater(TimeZone zone) : zone_(std::move(zone)) {}

  // For a message that arrives `now`. Nothing if there is no such date, or any part of it is in doubt.
  std::optional<Micros> instant_of(const Timestamp& time, Micros now);

  // Applies only the zone of `time` to `wall`, which is its date and time counted as if they were UTC.
  std::optional<Instants> instants_of(const Timestamp& time, Micros wall);

 private:
  std::optional<Micros> in_latest_year(CivilTime shown, Micros now);
  Instants from_local(Micros wall);
  std::optional<Instants> from_named_zone(const Timestamp& time, Micros wall);

  TimeZone zone_;

  // Neighbouring messages nearly always share these.
  std::optional<Micros> cached_day_;
  int latest_year_ = 0;
  std::optional<Micros> cached_minute_;
  TimeZone::Offsets offsets_;
  std::string_view first_abbreviation_;
  std::string_view second_abbreviation_;
  std::string cached_zone_name_;
  std::optional<TimeZone> cached_zone_;
};

}  // namespace ratchetlog
