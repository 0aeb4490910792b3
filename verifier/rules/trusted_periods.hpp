// Finds the periods that an intruder cannot have written. That depends on each period's closing seal, which
// comes after its records, so this reads the closing seals once before the walk.
#pragma once

#include "verifier/rules/seal_stream.hpp"
#include "verifier/rules/trust/anchors.hpp"

namespace ratchetlog {

// Also notes in the report what the result assumes.
TrustedPeriods find_trusted_periods(const std::vector<PinnedStore*>& pinned_stores, KeySuccession keys,
                                    const ReadAhead::Resources& resources, const Request& request,
                                    Anchors& anchors, Report& report);

}  // namespace ratchetlog
