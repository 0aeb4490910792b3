// Checks what witnesses and time-stamp authorities vouched for, against the records in the stores.
#pragma once

#include "verifier/rules/seal_stream.hpp"
#include "verifier/rules/trust/anchors.hpp"

namespace ratchetlog {

// Reads all the seals, ties their batches to what request.attesters vouched for, and fills report.attested.
// A stored attestation that does not fit its seal is a finding.
TrustedPeriods check_attestations(SealStream seals, const Request& request, Anchors& anchors, Report& report);

}  // namespace ratchetlog
