// What may follow a time of day to say where it was. Text that has the look of a zone and is not understood
// makes the time unreadable, so that it is never taken for local time.
#pragma once

#include <optional>

#include "daemon/parse/timestamp.hpp"

namespace ratchetlog {

// +02:00, +2:00, +0200 or +02.
std::optional<Micros> take_utc_offset(Scanner& text);

// With no space before it: Z, +02:00, GMT+8.
void take_attached_zone(Scanner& text, Timestamp& time);

// After a space, unless the time has its zone already: +0100, CEST, UTC+5:30, (CET), Europe/Berlin.
void take_zone_word(Scanner& text, Timestamp& time);

// A field that holds nothing but the zone of a time that has none.
void read_zone_field(std::string_view value, Timestamp& time);

}  // namespace ratchetlog
