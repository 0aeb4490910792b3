#include "verifier/fleet/lines.hpp"

#include <algorithm>

#include "schema/base/calendar.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/duration.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/plural.hpp"
#include "verifier/output/json.hpp"
#include "verifier/output/result.hpp"
#include "verifier/output/summary.hpp"

namespace ratchetlog {
namespace {

std::string detail_of(const Report& report) {
  const std::vector<Finding>& findings = report.findings.list();
  if (!findings.empty()) {
    return fmt::format("{}: {}{}", name_of(findings[0].fault), findings[0].message(),
                       findings.size() > 1 ? fmt::format(" (and {} more)", findings.size() - 1) : "");
  }
  std::string detail = counted(report.records(), report.is_of_a_part ? "new record" : "record");
  if (!report.extent) return detail;
  if (!report.starts_at_beginning)
    detail += ", lacks all before " + format_for_people(report.extent->begins_at);
  detail += fmt::format(", {} {}", report.extent->stopped ? "stopped" : "last sealed",
                        format_for_people(report.extent->ends_at));
  if (!report.prunes.empty())
    detail += fmt::format(", pruned before period {}", report.prunes.back().before_period);
  if (!report.holes.empty() && !report.is_of_a_part) {
    detail += fmt::format(", lacks the pruned {}", describe("record", report.holes.back().records));
    if (report.holes.size() > 1)
      detail += fmt::format(" and {}", counted(std::ssize(report.holes) - 1, "earlier range"));
  }
  if (const auto fresh = std::ranges::count(report.keys, true, &KeyInUse::is_fresh); fresh > 0) {
    detail += fmt::format(", {}, now pins {}", counted(fresh, "fresh key"),
                          format_duration(report.keys.back().policy.min_retention));
  }
  if (!report.not_checked.empty())
    detail += fmt::format(", {} could not apply", counted(std::ssize(report.not_checked), "check"));
  if (report.redacted > 0) detail += fmt::format(", {} redacted", report.redacted);
  if (report.exposed) {
    detail += fmt::format(", {} suspect, {} post-compromise", report.tally(Trust::kSuspect).count,
                          report.tally(Trust::kPostCompromise).count);
  }
  if (report.trusted_by_arrival > 0)
    detail += fmt::format(", {} trusted by arrival", report.trusted_by_arrival);
  if (report.may_be_cut_short()) detail += ", its end is unproven and overdue";
  return detail;
}

std::string detail_of_history(const LogOutcome& outcome, const FleetResults& results) {
  if (!outcome.passed() || !outcome.report || !outcome.history) return {};
  std::string detail;
  if (outcome.is_dated_in_future()) detail += ", its last seal is dated in the future";
  if (outcome.report->is_of_a_part) {
    const std::int64_t holes = std::ssize(outcome.history->retained.holes);
    if (holes > 0) detail += fmt::format(", lacks {} of pruned records", counted(holes, "range"));
    detail += ", last checked in full " + format_for_people(outcome.history->checked_in_full_at);
  } else if (results.has_state) {
    detail += outcome.was_remembered ? ", checked in full" : ", seen for the first time";
  }
  return detail;
}

Json silences_as_json(const Silences& silences) {
  Json longest = Json::array();
  for (const Silence& each : silences.longest) {
    longest.push_back({{"cause", name_of(each.cause)},
                       {"from", format_instant(each.from)},
                       {"to", format_instant(each.to)},
                       {"upper_bound", each.is_upper_bound}});
  }
  return {{"count", silences.count}, {"seconds", silences.seconds}, {"longest", longest}};
}

Json retention_as_json(const LogHistory& history) {
  const RetainedRecords& retained = history.retained;
  Json holes = Json::array();
  for (const AbsentRecords& hole : retained.holes)
    holes.push_back({{"first_seq", hole.records.first}, {"last_seq", hole.records.last}});
  return {{"records", retained.count(history.checkpoint.seal.end_seq())},
          {"first_seq", retained.first_seq},
          {"from", format_instant(retained.oldest_at)},
          {"to", format_instant(history.checkpoint.seal.sealed_at)},
          {"lacks_beginning", retained.lacks_beginning},
          {"holes", holes}};
}

Json history_as_json(const LogOutcome& outcome) {
  const std::optional<LogHistory>& history = outcome.history;
  return {{"checked", outcome.report ? Json(outcome.report->is_of_a_part ? "new" : "full") : Json()},
          {"remembered", outcome.was_remembered},
          {"checked_in_full_at", history ? Json(format_instant(history->checked_in_full_at)) : Json()},
          {"lag_seconds", or_null(outcome.lag_seconds())},
          {"may_be_cut_short", outcome.may_be_cut_short()},
          {"silences", history ? silences_as_json(history->silences) : Json()},
          {"retention", history ? retention_as_json(*history) : Json()},
          {"state_problem", outcome.state_problem.empty() ? Json() : Json(outcome.state_problem)}};
}

Json member_as_json(const FleetMember& member, const LogOutcome& outcome) {
  Json json = {{"stores", std::vector<std::string>(member.stores.begin(), member.stores.end())}};
  if (outcome.report) {
    json.update(Json::parse(summary_as_json(*outcome.report)));
  } else {
    json.update({{"verdict", name_of(outcome.verdict)},
                 {"name", member.name},
                 {"fingerprint", member.log ? Json(to_hex(*member.log)) : Json()},
                 {"message", outcome.message}});
  }
  return json;
}

}  // namespace

void print_fleet_lines(const FleetResults& results, bool as_json, bool with_history) {
  std::size_t width = 0;
  for (const FleetMember& member : results.members)
    width = std::clamp<std::size_t>(member.name.size(), width, 40);
  for (std::size_t index = 0; index < results.members.size(); ++index) {
    const FleetMember& member = results.members[index];
    const LogOutcome& outcome = results.outcomes[index];
    if (as_json) {
      Json json = member_as_json(member, outcome);
      if (with_history) json.update(history_as_json(outcome));
      write_result(json_line(json));
      continue;
    }
    std::string detail = outcome.report ? detail_of(*outcome.report) : outcome.message;
    if (with_history) detail += detail_of_history(outcome, results);
    write_result(fmt::format("{:<9} {:<{}} {:<16.16} {}\n", name_of(outcome.verdict), printable(member.name),
                             width, member.log ? to_hex(*member.log) : "-", printable(detail)));
  }
}

}  // namespace ratchetlog
