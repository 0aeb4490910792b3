// A check goes forward, so reading backwards means checking ever earlier stretches.
#pragma once

#include "verifier/rules/verify.hpp"

namespace ratchetlog {

// Appends an entry's line, or nothing if it is not wanted.
using LineMaker = std::function<void(std::string& out, const Entry&)>;

// Hands the lines of the scope to `take`, newest first, until it returns false. It starts with a stretch of
// `expected` records, and holds only one stretch in memory.
void read_backwards(Verification& verification, const Scope& scope, std::int64_t expected,
                    const LineMaker& make_line,
                    const std::function<bool(std::int64_t seq, std::string_view)>& take);

}  // namespace ratchetlog
