// Whether anything was cut from the end. One store's proof does not stand in for another's: last night's
// snapshot proves its own end, and says nothing of what the live store held this morning.
#pragma once

#include <set>

#include "verifier/rules/pinned_store.hpp"

namespace ratchetlog {

// A report's note, when only the names of the files have excused an end that nothing proves.
inline constexpr std::string_view kShippedEndIsUnproven =
    "Shipped segments cannot prove where the log ends. To notice that the last ones are gone, pass "
    "--not-before or a checkpoint.";

// The seals that a walk must not leap over: where a store claims to end, and where stores that have forked
// would show it.
std::set<std::int64_t> seals_at_ends(const std::vector<PinnedStore*>& pinned_stores);

// `last` is the last authentic seal of all. An end that is not proven is a finding only if `matters`.
void check_ends(const std::vector<PinnedStore*>& pinned_stores, const Seal& last, bool matters,
                const Request& request, Report& report);

}  // namespace ratchetlog
