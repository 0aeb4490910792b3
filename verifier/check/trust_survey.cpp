#include "verifier/check/trust_survey.hpp"

#include "schema/time/calendar.hpp"
#include "verifier/attest/survey.hpp"

namespace ratchetlog {

TrustedPeriods survey_trust(const std::vector<Exhibit*>& exhibits, KeySuccession keys,
                            const ReadAhead::Means& means, const Request& request, Report& report) {
  if (request.attesters)
    return survey_attestations({exhibits, std::move(keys), SealStream::Wanted::kAllSeals, means}, request,
                               report);

  TrustedPeriods trusted(request.break_in.time.value_or(0));
  if (!request.break_in.time) return trusted;

  SealStream closings(exhibits, std::move(keys), SealStream::Wanted::kClosingSeals, means);
  while (const auto group = closings.next()) {
    if (!group->authentic()) continue;
    const Seal& seal = group->seal();
    trusted.add({seal.period, seal.sealed_at, seal.deadline, seal.extensions.discontinuity.has_value(),
                 request.accepted.contains(group->hash())});
  }
  report.notes.emplace_back(
      "Trust assumes that the host's clock was right, and that the daemon was running and met its deadline "
      "at the break-in.");
  if (const auto stop = trusted.last_stop()) {
    report.notes.push_back(
        fmt::format("The last stop before the break-in was announced at {}. If the key was stolen before "
                    "the daemon ran again, all that follows may be invented, the length of the outage too.",
                    format_for_people(*stop)));
  }
  return trusted;
}

}  // namespace ratchetlog
