#include "verifier/rules/attest/attested.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "schema/base/calendar.hpp"
#include "schema/base/duration.hpp"
#include "schema/base/json_values.hpp"
#include "schema/base/plural.hpp"

namespace ratchetlog {
namespace {

constexpr Micros kWaitWorthTelling = 2 * kMinute;

std::string json_reach(std::int64_t end_seq, std::optional<Micros> time) {
  return fmt::format(R"("last_seq":{},"until":{})", json_number_if(end_seq > 0, end_seq - 1),
                     json_instant(time));
}

}  // namespace

std::optional<Micros> Attested::until() const {
  if (voices.empty()) return std::nullopt;
  std::vector<Voice> latest_first = voices;
  std::ranges::sort(latest_first, std::greater(), &Voice::last_at);
  return latest_first.at(quorum - 1).last_at;
}

std::vector<std::string> Attested::sentences() const {
  if (voices.empty()) return {};
  const std::string by =
      voices.size() == 1 ? voices.front().name : fmt::format("{} of {}", quorum, voices.size());
  const std::optional<Micros> time = until();
  std::vector<std::string> lines{"no record, by " + by};
  if (records > 0 && time) {
    lines.front() = fmt::format("{} up to record {}, until {}, by {}", counted(records, "record"),
                                end_seq - 1, format_for_people(*time), by);
  }
  for (const Voice& voice : voices) {
    if (voices.size() > 1) {
      lines.push_back(voice.last_at ? fmt::format("up to record {}, until {}, by {}", voice.end_seq - 1,
                                                  format_for_people(*voice.last_at), voice.name)
                                    : "nothing, by " + voice.name);
    }
    if (voice.longest_wait < kWaitWorthTelling) continue;
    lines.push_back(fmt::format("records from {} on, as much as {} after the time that they claim, by {}",
                                voice.longest_wait_from_seq,
                                format_duration(voice.longest_wait / kMinute * kMinute), voice.name));
  }
  return lines;
}

std::string Attested::as_json() const {
  if (voices.empty()) return "null";
  std::string parties;
  for (const Voice& voice : voices) {
    parties += fmt::format(R"({}{{"name":{},{},"longest_wait_seconds":{}}})", parties.empty() ? "" : ",",
                           json_string(voice.name), json_reach(voice.end_seq, voice.last_at),
                           voice.longest_wait / kSecond);
  }
  return fmt::format(R"({{"quorum":{},"records":{},{},"parties":[{}]}})", quorum, records,
                     json_reach(end_seq, until()), parties);
}

}  // namespace ratchetlog
