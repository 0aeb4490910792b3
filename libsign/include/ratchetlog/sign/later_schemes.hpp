#pragma once

#include <set>
#include <string>
#include <string_view>

namespace ratchetlog::sign {

// The built-in names in a SPEC that release 1.0.0 lacks. A verifier may be too old for them, or its OpenSSL.
std::set<std::string> later_schemes_in(std::string_view spec);

}  // namespace ratchetlog::sign
