#include "schema/base/calendar.hpp"
#include "schema/base/duration.hpp"
#include "schema/base/plural.hpp"
#include "verifier/output/summary.hpp"

namespace ratchetlog {
namespace {

constexpr Micros kWaitWorthTelling = 2 * kMinute;

}  // namespace

std::vector<std::string> sentences_of(const Attested& attested) {
  const auto& [parties, quorum, records, end_seq] = attested;
  if (parties.empty()) return {};
  const std::string by =
      parties.size() == 1 ? parties.front().name : fmt::format("{} of {}", quorum, parties.size());
  const std::optional<Micros> time = attested.until();
  std::vector<std::string> lines{"no record, by " + by};
  if (records > 0 && time) {
    lines.front() = fmt::format("{} up to record {}, until {}, by {}", counted(records, "record"),
                                end_seq - 1, format_for_people(*time), by);
  }
  for (const Attested::PartyReach& reach : parties) {
    if (parties.size() > 1) {
      lines.push_back(reach.last_at ? fmt::format("up to record {}, until {}, by {}", reach.end_seq - 1,
                                                  format_for_people(*reach.last_at), reach.name)
                                    : "nothing, by " + reach.name);
    }
    if (reach.longest_wait < kWaitWorthTelling) continue;
    lines.push_back(fmt::format("records from {} on, as much as {} after the time that they claim, by {}",
                                reach.longest_wait_from_seq,
                                format_duration(reach.longest_wait / kMinute * kMinute), reach.name));
  }
  return lines;
}

}  // namespace ratchetlog
