// A period's trust depends on its closing seal, which comes after its records, so this reads ahead.
#pragma once

#include "verifier/check/seal_stream.hpp"

namespace ratchetlog {

// Also notes in the report what the result assumes.
TrustedPeriods survey_trust(const std::vector<Exhibit*>& exhibits, KeySuccession keys,
                            const ReadAhead::Means& means, const Request& request, Report& report);

}  // namespace ratchetlog
