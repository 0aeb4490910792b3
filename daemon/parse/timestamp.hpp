// The ways in which senders write a time. This is syntax only: a Dater turns the result into an instant.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "daemon/parse/scanner.hpp"
#include "schema/base/calendar.hpp"

namespace ratchetlog {

struct Timestamp {
  enum class Style : std::uint8_t {
    kMonthName,  // Mar  4 10:15:02, as syslog daemons write
    kIso,        // 2025-03-04T10:15:02Z, likewise
    kSpaced,     // 2025-03-04 10:15:02, as applications write
  };

  CivilTime shown;  // As written, so it may be 31 February.
  Style style = Style::kIso;
  bool has_year = true;
  std::optional<Micros> utc_offset;
  std::string_view unsure_zone;  // An abbreviation, such as CST, that does not settle the offset.
};

// Any of the three styles, with whatever weekday, year, fraction and zone it has. It ends before a blank,
// a colon or the end of the text.
std::optional<Timestamp> take_timestamp(Scanner& text);

// One word in the style of RFC 3339, where the zone may be missing.
std::optional<Timestamp> take_iso_timestamp(Scanner& text);

// Seconds since 1970 with a fraction: 1741083302.318
std::optional<Timestamp> take_epoch_timestamp(Scanner& text);

// The parts, for senders that keep them apart: 2025-03-04, 10:15:02.318, and +02:00, +0200 or +02.
bool take_numeric_date(Scanner& text, CivilTime& shown);
bool take_time_of_day(Scanner& text, CivilTime& shown);
std::optional<Micros> take_utc_offset(Scanner& text);

}  // namespace ratchetlog
