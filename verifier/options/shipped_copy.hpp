// Lets a check take a folder that daemons ship to, or that `fetch` has filled, with no further option.
#pragma once

#include <span>

#include "verifier/rules/request.hpp"

namespace ratchetlog {

// Drops the stores that are named as shipped segments of logs whose key is not given, and says so on standard
// error. Sets is_shipped_copy if all the rest have such names. `arguments` are the stores as they were typed.
// A file that is among them is always checked in full, since an intruder chooses the names that a glob finds.
void allow_for_shipped_segments(std::span<const std::string> arguments, Request& request);

}  // namespace ratchetlog
