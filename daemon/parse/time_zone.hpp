// The zone in which to read a time that names none. Cheap to copy, and safe to share between threads.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "schema/base/micros.hpp"

namespace ratchetlog {

class TimeZone {
 public:
  // How far the zone's clocks are ahead of UTC. The two differ in the hour that autumn repeats.
  struct Offsets {
    Micros first = 0;
    Micros second = 0;
  };

  // The zone that TZ or /etc/localtime names, or else UTC.
  static TimeZone local();

  // "UTC", "local", "+02:00" or "Europe/Berlin". Throws Error for anything else.
  static TimeZone named(std::string_view name);

  // A name of the zone database that a sender gave. Nothing if there is no such zone.
  static std::optional<TimeZone> in_database(std::string_view name);

  // `wall` is what the clock shows, counted as if it were UTC. A time that spring skips gets the
  // offset from before the change.
  Offsets offsets_at(Micros wall) const;

  // Such as "CEST". It lives as long as the process.
  std::string_view abbreviation_at(Micros instant) const;

 private:
  struct Rules;
  explicit TimeZone(const Rules& rules);

  std::shared_ptr<const Rules> rules_;
};

}  // namespace ratchetlog
