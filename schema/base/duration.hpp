// Lengths of time as people write them, in settings and options.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "schema/base/micros.hpp"

namespace ratchetlog {

// Reads "100ms", "1.5s", "1h 30min", "90 days" or "0", with systemd's units. Any other bare number is
// refused, as its unit would be a guess; so is anything longer than 1000 years.
std::optional<Micros> parse_duration(std::string_view text);

// In the largest unit that is exact: "90d", "1500ms". parse_duration reads it back.
std::string format_duration(Micros duration);

}  // namespace ratchetlog
