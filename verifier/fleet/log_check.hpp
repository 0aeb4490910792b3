// Checks one log of a fleet against its keys and against what earlier runs saw. It writes nothing.
#pragma once

#include "verifier/fleet/inventory.hpp"
#include "verifier/fleet/state.hpp"

namespace ratchetlog {

// From worst to best.
enum class FleetVerdict { kTampered, kMissing, kUnchecked, kExposed, kIntact };

inline constexpr std::array kFleetVerdicts{FleetVerdict::kTampered, FleetVerdict::kMissing,
                                           FleetVerdict::kUnchecked, FleetVerdict::kExposed,
                                           FleetVerdict::kIntact};

std::string_view name_of(FleetVerdict verdict);

// How far a host's clock may be ahead of this machine's without a remark.
inline constexpr Micros kClockTolerance = kMinute;

// What holds for every log.
struct FleetPlan {
  Request request;  // Without stores or keys.
  const sign::Registry& registry;
  const FleetState* state = nullptr;
  bool keeps_history = false;
  std::optional<Micros> full_every;        // 0 makes every check a full one.
  std::optional<Micros> mirror_retention;  // Shortens how long records must stay at the front of a log.
};

struct LogOutcome {
  FleetVerdict verdict = FleetVerdict::kUnchecked;
  std::string message;           // Why there is no report. Not safe to print.
  std::optional<Report> report;  // Of the new records only, if it is of a part.

  // Up to date if the check passed, and else as it was remembered.
  std::optional<LogHistory> history;
  Micros finished_at = 0;  // A live log goes on during a long run.
  bool was_remembered = false;
  std::string state_problem;  // Not safe to print.

  bool passed() const { return verdict == FleetVerdict::kIntact || verdict == FleetVerdict::kExposed; }
  bool may_be_cut_short() const { return report && report->may_be_cut_short(); }

  // The date of the newest authentic seal in the stores, or else of the remembered one.
  std::optional<Micros> last_sealed_at() const;

  // From then to finished_at. Negative if one of the two clocks is wrong.
  std::optional<std::int64_t> lag_seconds() const;
  bool is_dated_in_future() const { return last_sealed_at() > finished_at + kClockTolerance; }
};

LogOutcome check_fleet_member(const FleetMember& member, const FleetPlan& plan);

// What one run has found.
struct FleetResults {
  std::vector<FleetMember> members;
  std::vector<LogOutcome> outcomes;  // One for each member.
  Micros now = 0;
  bool has_state = false;

  std::int64_t count(FleetVerdict verdict) const;
  std::int64_t state_problems() const;
};

}  // namespace ratchetlog
