// A check goes forward, so reading backwards means checking ever earlier stretches.
#pragma once

#include "verifier/output/found_entry.hpp"
#include "verifier/rules/verify.hpp"

namespace ratchetlog {

// Checks a stretch, and hands out the entries that are wanted of it.
using StretchReader = std::function<void(const Scope& stretch, const FoundSink& keep)>;

// Hands the newest `limit` entries of the scope to `sink`, newest first. It holds only one stretch in memory.
void read_backwards(Verification& verification, const Scope& scope, std::optional<std::int64_t> limit,
                    const StretchReader& read, const FoundSink& sink);

}  // namespace ratchetlog
