// The ways in which senders write a time. This is syntax only: a Dater turns the result into an instant.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "daemon/parse/scanner.hpp"
#include "schema/base/calendar.hpp"

namespace ratchetlog {

// Which of the first two numbers in a date such as 03/04/2025 is the month.
enum class DateOrder : std::uint8_t {
  kNoChoice,    // The date has another form, or the two are equal.
  kMonthFirst,  // Only that gives a date.
  kDayFirst,
  kOpen,           // Either does. `shown` has the month first.
  kOpenShortYear,  // 03/04/05, which may even begin with the year. `shown` has the month first.
};

struct Timestamp {
  enum class Style : std::uint8_t {
    kMonthName,  // Mar  4 10:15:02, as syslog daemons write
    kIso,        // 2025-03-04T10:15:02Z, likewise
    kSpaced,     // 2025-03-04 10:15:02, and the other ways in which applications write
  };

  CivilTime shown;  // As written, so it may be 31 February.
  Style style = Style::kIso;
  DateOrder order = DateOrder::kNoChoice;
  bool has_year = true;
  bool unreadable = false;  // A time stands here, but some part of it is not understood.
  std::optional<Micros> utc_offset;
  std::string_view zone_name;  // Such as CST or Europe/Berlin. `utc_offset` is then its usual one, if any.

  bool names_zone() const { return utc_offset || !zone_name.empty(); }
};

// A date and a time of day, with whatever weekday, year, fraction, AM or PM and zone they have.
std::optional<Timestamp> take_any_timestamp(Scanner& text);

// The same, if it ends before a blank, a colon or the end of the text.
std::optional<Timestamp> take_timestamp(Scanner& text);

// One word in the style of RFC 3339, where the zone may be missing.
std::optional<Timestamp> take_iso_timestamp(Scanner& text);

// Seconds since 1970 with a fraction: 1741083302.318
std::optional<Timestamp> take_epoch_timestamp(Scanner& text);

// Seconds, milliseconds, microseconds or nanoseconds since 1970. Their size tells them apart, so they must
// fall in the years 2001 to 2099.
std::optional<Timestamp> take_epoch_number(Scanner& text);

// A field's value that is a time in any of these forms, and nothing else.
std::optional<Timestamp> timestamp_in(std::string_view value);

// The parts, for senders that keep them apart: 2025-03-04, and 10:15:02.318 with whatever follows it.
bool take_numeric_date(Scanner& text, CivilTime& shown);
bool take_time_and_zone(Scanner& text, Timestamp& time);

}  // namespace ratchetlog
