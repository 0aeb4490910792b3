// Times as people type them on a command line.
#pragma once

#include <string>
#include <string_view>

#include "schema/base/micros.hpp"

namespace ratchetlog {

struct TypedTime {
  Micros instant;
  std::string assumed_zone;  // Such as "CET, +01:00"; empty if the text left no doubt.
};

// Reads RFC 3339, "2026-03-04 14:00" with or without seconds, zone or either half, "now", "today",
// "yesterday", "tomorrow", "-2h", "+5min", "2 hours ago" and "@SECONDS". Without a zone it takes the
// local one, and refuses a time that a clock change skipped or repeated. Throws Error.
TypedTime parse_typed_time(std::string_view text, Micros now);

}  // namespace ratchetlog
