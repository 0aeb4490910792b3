// What `fleet` prints: a line for each log, for people or as JSON. Both are safe to print.
#pragma once

#include "verifier/fleet/log_check.hpp"

namespace ratchetlog {

// `with_history` adds what only --state, --html and --metrics-file work out. Throws Error.
void print_fleet_lines(const FleetResults& results, bool as_json, bool with_history);

}  // namespace ratchetlog
