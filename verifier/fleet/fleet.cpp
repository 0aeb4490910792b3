#include "verifier/fleet/fleet.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <set>

#include "schema/base/codecs.hpp"
#include "schema/base/duration.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/file_io.hpp"
#include "schema/base/new_file.hpp"
#include "schema/base/parallel.hpp"
#include "verifier/fleet/lines.hpp"
#include "verifier/fleet/metrics.hpp"
#include "verifier/fleet/page.hpp"

namespace ratchetlog {
namespace {

constexpr int kCouldNotCheck = 2;
constexpr std::size_t kOpenStoresInAll = 64;

std::optional<Micros> full_check_interval(const FleetOptions& options) {
  std::optional<Micros> interval;
  if (options.full_every) {
    interval = parse_duration(*options.full_every);
    if (!interval) throw Error("--full-every: '{}' is not a duration, such as 7d", *options.full_every);
  }
  return options.full ? 0 : interval;
}

std::optional<Micros> mirror_retention_of(const FleetOptions& options) {
  if (!options.mirror_retention) return std::nullopt;
  const std::optional<Micros> retention = parse_duration(*options.mirror_retention);
  if (!retention)
    throw Error("--mirror-retention: '{}' is not a duration, such as 30d", *options.mirror_retention);
  return retention;
}

// Every file in the folder of keys is read as a key, so the next run would stumble on it.
void require_outside_keys(const FleetOptions& options) {
  const auto require = [&](const char* option, const std::optional<std::string>& path, bool is_folder) {
    if (!path) return;
    if (path->empty()) throw Error("{}: the name is empty", option);
    std::error_code absent;
    if (equivalent(is_folder ? std::filesystem::path(*path) : folder_of(*path), options.keys, absent))
      throw Error("{}: {} is for keys only; name another folder", option, options.keys);
  };
  require("--state", options.state, true);
  require("--metrics-file", options.metrics_file, false);
  require("--html", options.html, false);
}

void add_vanished_logs(const FleetState& state, std::vector<FleetMember>& members) {
  std::set<Digest> vanished = state.logs();
  for (const FleetMember& member : members) {
    if (member.log) vanished.erase(*member.log);
  }
  for (const Digest& log : vanished) {
    const RememberedLog remembered = state.load(log);
    members.push_back({.name = remembered.history      ? remembered.history->checkpoint.name
                               : remembered.checkpoint ? remembered.checkpoint->name
                                                       : to_hex(log).substr(0, 16),
                       .log = log});
  }
  std::ranges::stable_sort(members, {}, &FleetMember::name);
}

std::vector<LogOutcome> check_members(const std::vector<FleetMember>& members, const FleetPlan& plan,
                                      std::size_t jobs) {
  std::vector<LogOutcome> outcomes(members.size());
  for_each_index(members.size(), jobs,
                 [&](std::size_t index) { outcomes[index] = check_fleet_member(members[index], plan); });
  if (std::min(jobs, members.size()) <= 1) return outcomes;

  // The threads share SQLite's memory limit, so one doctored store could make an honest one look damaged.
  for (std::size_t index = 0; index < members.size(); ++index) {
    if (!outcomes[index].passed()) outcomes[index] = check_fleet_member(members[index], plan);
  }
  return outcomes;
}

// Only an intact log moves its checkpoint on: any other's may be the one proof of a rollback.
void update_state(const FleetState& state, FleetResults& results) {
  for (std::size_t index = 0; index < results.members.size(); ++index) {
    const std::optional<Digest>& log = results.members[index].log;
    LogOutcome& outcome = results.outcomes[index];
    try {
      if (log && !outcome.passed()) state.note_failure(*log);
      if (outcome.verdict == FleetVerdict::kIntact && outcome.history && outcome.state_problem.empty())
        state.save(*outcome.history);
    } catch (const Error& error) {
      if (outcome.state_problem.empty()) outcome.state_problem = error.what();
    }
  }
}

// A slip of the hand must not cost evidence, so only a file that starts with `opening` is replaced.
void replace_output(const std::filesystem::path& path, std::string_view opening, const std::string& text,
                    mode_t mode) {
  std::error_code error;
  if (const auto status = std::filesystem::symlink_status(path, error); exists(status)) {
    std::string start(opening.size(), '\0');
    if (is_regular_file(status)) std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    if (!is_regular_file(status) || (start != opening && size_of_file(path) > 0))
      throw Error("{}: exists, and is not from an earlier run; give another name", path.string());
  }
  NewFile file(path, mode, IfPresent::kReplace);
  file.append(text);
  file.publish();
}

// Returns what went wrong. One file's trouble does not hold up the other.
std::set<std::string> write_outputs(const FleetOptions& options, const FleetResults& results,
                                    const Request& request) {
  std::set<std::string> problems;
  const auto attempt = [&](const std::string& path, std::string_view opening, const std::string& text,
                           mode_t mode) {
    try {
      replace_output(path, opening, text, mode);
    } catch (const Error& error) {
      problems.insert(error.what());
    }
  };
  if (options.metrics_file)
    attempt(*options.metrics_file, kFleetMetricsOpening, fleet_metrics(results), 0644);
  if (options.html) attempt(*options.html, kFleetPageOpening, fleet_page(results, request), 0640);
  return problems;
}

// Once, as it would be the same for each log.
void print_hint_of_arrivals(const FleetResults& results, const Request& request) {
  const auto hinting = std::ranges::find_if(results.outcomes, [](const LogOutcome& each) {
    return each.report && !each.report->about_arrivals.empty();
  });
  if (!request.arrival_of && hinting != results.outcomes.end())
    fmt::print(stderr, "ratchetlog: note: {}\n", hinting->report->about_arrivals);
}

void print_totals(const FleetResults& results) {
  std::map<std::string_view, int> verdicts;
  for (const LogOutcome& outcome : results.outcomes) ++verdicts[name_of(outcome.verdict)];
  std::string totals;
  for (const auto& [verdict, count] : verdicts)
    totals += fmt::format("{}{} {}", totals.empty() ? "" : ", ", count, verdict);
  fmt::print(stderr, "ratchetlog: {}\n", totals);
}

int exit_code_of(const FleetResults& results, bool had_problems) {
  if (results.count(FleetVerdict::kTampered) + results.count(FleetVerdict::kMissing) > 0)
    return static_cast<int>(Verdict::kTampered);
  if (had_problems || results.count(FleetVerdict::kUnchecked) > 0) return kCouldNotCheck;
  return static_cast<int>(results.count(FleetVerdict::kExposed) > 0 ? Verdict::kExposed : Verdict::kIntact);
}

}  // namespace

int run_fleet(const FleetOptions& options) {
  require_outside_keys(options);
  const sign::Registry registry = registry_of(options.check);
  FleetPlan plan{.request = request_of(options.check, registry),
                 .registry = registry,
                 .keeps_history = options.state || options.metrics_file || options.html,
                 .full_every = full_check_interval(options),
                 .mirror_retention = mirror_retention_of(options)};
  Request& request = plan.request;
  request.partial = !options.complete;
  request.is_up_to_date = true;
  request.begin_progress = nullptr;
  FleetResults results{.members = find_fleet_members(options.keys, options.folders),
                       .now = request.now,
                       .has_state = options.state.has_value()};
  std::optional<FleetState> state;
  if (options.state) {
    plan.state = &state.emplace(*options.state);
    add_vanished_logs(*state, results.members);
  }

  const std::size_t jobs = options.jobs.value_or(request.jobs);
  request.jobs = jobs / std::max<std::size_t>(results.members.size(), 1);
  request.most_open_stores = std::clamp<std::size_t>(kOpenStoresInAll / jobs, 2, OpenStores::kUsualLimit);
  results.outcomes = check_members(results.members, plan, jobs);

  if (state) update_state(*state, results);
  std::set<std::string> problems = write_outputs(options, results, request);
  for (const LogOutcome& outcome : results.outcomes) {
    if (!outcome.state_problem.empty())
      problems.insert("the state was not updated: " + outcome.state_problem);
  }
  print_fleet_lines(results, options.json, plan.keeps_history);
  for (const std::string& problem : problems) fmt::print(stderr, "ratchetlog: {}\n", printable(problem));
  print_hint_of_arrivals(results, request);
  print_totals(results);
  return exit_code_of(results, !problems.empty());
}

}  // namespace ratchetlog
