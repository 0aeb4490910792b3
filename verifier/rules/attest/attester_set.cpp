#include "verifier/rules/attest/attester_set.hpp"

#include <fmt/core.h>

namespace ratchetlog {

Attestations Attesters::examine(std::string_view head, std::span<const SignatureLine> lines) const {
  Attestations attested_by;
  for (const SignatureLine& line : lines) {
    if (TimeStamp::is_carried_by(line)) examine_stamp(line, attested_by);
    for (std::size_t party = 0; party < parties.size(); ++party) {
      const auto* key = std::get_if<WitnessKey>(&parties[party].proof);
      if (key == nullptr || !key->is_named_by(line)) continue;
      if (const auto time = key->cosigned(head, line)) {
        attested_by.vouches.push_back({party, *time});
      } else {
        attested_by.fault = fmt::format("the cosignature of {} does not match", parties[party].name);
      }
    }
  }
  return attested_by;
}

void Attesters::examine_stamp(const SignatureLine& line, Attestations& attested_by) const {
  std::optional<TimeStamp> stamp;
  std::optional<std::string> fault;
  for (std::size_t party = 0; party < parties.size(); ++party) {
    const auto* roots = std::get_if<TsaRoots>(&parties[party].proof);
    if (roots == nullptr) continue;
    if (!stamp) stamp = TimeStamp::from_token(line.signature);
    if (!stamp) {
      attested_by.fault = "a time stamp is malformed";
      return;
    }
    fault = stamp->fault_under(*roots);
    // One stamp counts for one party, however many of the files have its root.
    if (!fault) return attested_by.vouches.push_back({party, stamp->time(), stamp->imprint()});
  }
  if (fault) attested_by.foreign_stamp = fault;
}

}  // namespace ratchetlog
