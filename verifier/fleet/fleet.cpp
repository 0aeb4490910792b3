#include "verifier/fleet/fleet.hpp"

#include <set>

#include "schema/base/calendar.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/duration.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/parallel.hpp"
#include "schema/base/plural.hpp"
#include "verifier/fleet/inventory.hpp"
#include "verifier/output/json.hpp"
#include "verifier/output/result.hpp"
#include "verifier/output/summary.hpp"
#include "verifier/rules/verify.hpp"

namespace ratchetlog {
namespace {

constexpr int kCouldNotCheck = 2;
constexpr std::size_t kOpenStoresInAll = 64;

struct MemberResult {
  int exit_code = 0;
  std::string verdict;
  std::string detail;  // For people.
  std::string json;    // Of `verify`, if it got that far.
};

std::string detail_of(const Report& report) {
  const std::vector<Finding>& findings = report.findings.list();
  if (!findings.empty()) {
    return fmt::format("{}: {}{}", name_of(findings[0].fault), findings[0].message(),
                       findings.size() > 1 ? fmt::format(" (and {} more)", findings.size() - 1) : "");
  }
  std::string detail = counted(report.records(), "record");
  if (!report.extent) return detail;
  if (!report.starts_at_beginning)
    detail += ", lacks all before " + format_for_people(report.extent->begins_at);
  detail += fmt::format(", {} {}", report.extent->stopped ? "stopped" : "last sealed",
                        format_for_people(report.extent->ends_at));
  if (!report.prunes.empty())
    detail += fmt::format(", pruned before period {}", report.prunes.back().before_period);
  if (!report.holes.empty()) {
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
  return detail;
}

MemberResult check_member(const FleetMember& member, Request request, const sign::Registry& registry) {
  if (!member.problem.empty()) return {kCouldNotCheck, "unchecked", member.problem};
  if (member.stores.empty())
    return {static_cast<int>(Verdict::kTampered), "missing", "no store is of this log"};
  try {
    request.stores = member.stores;
    for (const PublicKeyFile& key : member.keys)
      request.keys.push_back(std::make_shared<LogKey>(key, registry));
    const Report report = verify(request, registry);
    return {static_cast<int>(report.verdict()), std::string(name_of(report.verdict())), detail_of(report),
            summary_as_json(report)};
  } catch (const std::exception& error) {
    return {kCouldNotCheck, "unchecked", error.what()};
  }
}

std::vector<MemberResult> check_members(const std::vector<FleetMember>& members, const Request& request,
                                        const sign::Registry& registry, std::size_t jobs) {
  std::vector<MemberResult> results(members.size());
  for_each_index(members.size(), jobs, [&](std::size_t index) {
    results[index] = check_member(members[index], request, registry);
  });
  if (std::min(jobs, members.size()) <= 1) return results;

  // The threads share SQLite's memory limit, so one doctored store could make an honest one look damaged.
  for (std::size_t index = 0; index < members.size(); ++index) {
    if (results[index].verdict == "tampered" || results[index].verdict == "unchecked")
      results[index] = check_member(members[index], request, registry);
  }
  return results;
}

std::string member_as_json(const FleetMember& member, const MemberResult& result) {
  Json json = {{"stores", std::vector<std::string>(member.stores.begin(), member.stores.end())}};
  if (!result.json.empty()) {
    json.update(Json::parse(result.json));
  } else {
    json.update({{"verdict", result.verdict},
                 {"name", member.name},
                 {"fingerprint", member.log ? Json(to_hex(*member.log)) : Json()},
                 {"message", result.detail}});
  }
  return json_line(json);
}

}  // namespace

int run_fleet(const FleetOptions& options) {
  const sign::Registry registry = registry_of(options.check);
  Request request = request_of(options.check, registry);
  request.partial = !options.complete;
  request.is_up_to_date = true;
  request.begin_progress = nullptr;
  const std::vector<FleetMember> members = find_fleet_members(options.keys, options.folders);
  const std::size_t jobs = options.jobs.value_or(request.jobs);
  request.jobs = jobs / std::max<std::size_t>(members.size(), 1);
  request.most_open_stores = std::clamp<std::size_t>(kOpenStoresInAll / jobs, 2, OpenStores::kUsualLimit);
  const std::vector<MemberResult> results = check_members(members, request, registry, jobs);

  std::size_t width = 0;
  for (const FleetMember& member : members) width = std::clamp<std::size_t>(member.name.size(), width, 40);
  std::map<std::string, int> verdicts;
  std::set<int> exit_codes;
  for (std::size_t index = 0; index < members.size(); ++index) {
    const FleetMember& member = members[index];
    const MemberResult& result = results[index];
    write_result(options.json
                     ? member_as_json(member, result)
                     : fmt::format("{:<9} {:<{}} {:<16.16} {}\n", result.verdict, printable(member.name),
                                   width, member.log ? to_hex(*member.log) : "-", printable(result.detail)));
    ++verdicts[result.verdict];
    exit_codes.insert(result.exit_code);
  }

  std::string totals;
  for (const auto& [verdict, count] : verdicts)
    totals += fmt::format("{}{} {}", totals.empty() ? "" : ", ", count, verdict);
  fmt::print(stderr, "ratchetlog: {}\n", totals);
  exit_codes.erase(0);
  return exit_codes.empty() ? 0 : *exit_codes.begin();
}

}  // namespace ratchetlog
