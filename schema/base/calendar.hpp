// Instants to and from dates in UTC.
#pragma once

#include <optional>
#include <string>

#include "schema/base/micros.hpp"

namespace ratchetlog {

struct CivilTime {
  int year = 1970;
  int month = 1;
  int day = 1;
  int hour = 0;
  int minute = 0;
  int second = 0;
  int micro = 0;
};

// Nothing for a date or time that does not exist, or a year outside 1 to 9999.
// A leap second reads as the second after it.
std::optional<Micros> to_instant(const CivilTime& utc);

// Instants outside the years 1 to 9999 are clamped to them.
CivilTime to_civil(Micros instant);

// 2026-03-04T14:00:00.000000Z
std::string format_instant(Micros instant);

// 2026-03-04 14:00:00 UTC
std::string format_for_people(Micros instant);

}  // namespace ratchetlog
