#pragma once

#include "verifier/rules/seal_stream.hpp"
#include "verifier/rules/trust/anchors.hpp"

namespace ratchetlog {

// Reads all the seals, ties their batches to what request.attesters vouched for, and fills report.attested.
// A stored attestation that does not fit its seal is a finding.
TrustedPeriods survey_attestations(SealStream seals, const Request& request, Anchors& anchors,
                                   Report& report);

}  // namespace ratchetlog
