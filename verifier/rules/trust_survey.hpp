// A period's trust depends on its closing seal, which comes after its records, so this reads ahead.
#pragma once

#include "verifier/rules/seal_stream.hpp"
#include "verifier/rules/trust/anchors.hpp"

namespace ratchetlog {

// Also notes in the report what the result assumes.
TrustedPeriods survey_trust(const std::vector<PinnedStore*>& pinned_stores, KeySuccession keys,
                            const ReadAhead::Means& means, const Request& request, Anchors& anchors,
                            Report& report);

}  // namespace ratchetlog
