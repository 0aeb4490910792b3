// Times as people type and paste them on a command line.
#pragma once

#include <string>
#include <string_view>

#include "schema/base/micros.hpp"

namespace ratchetlog {

struct TypedTime {
  Micros instant;
  std::string assumed_zone;  // Such as "CET, +01:00"; empty if the text left no doubt.
  bool assumes_year = false;
};

// Reads, in any letter case: RFC 3339; "2026-03-04 14:00" or either half; the stamps of syslog, `date`,
// journalctl, mail and web servers; "2pm"; "now", "today", "yesterday" and "tomorrow"; "2h", "-2h", "+5min"
// and "2 hours ago"; and seconds since 1970.
//
// Without a zone it takes the local one, and refuses a time that a clock change skipped or repeated. Without
// a year it takes this one, unless that is more than a week ahead. Throws Error for all that is ambiguous.
TypedTime parse_typed_time(std::string_view text, Micros now);

}  // namespace ratchetlog
