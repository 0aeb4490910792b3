#include "daemon/kafka/mirror/watched_log.hpp"

#include "schema/time/calendar.hpp"

namespace ratchetlog::kafka {
namespace {

bool lacks_seals(const Standing& standing) {
  return standing.verdict.missing_seals || !standing.verdict.unreached_key.empty();
}

}  // namespace

void WatchedLog::set_standing(const Standing& found, Micros now) {
  const std::optional<RowSpan>& hole = found.verdict.missing_seals;
  if (lacks_seals(found) && !(standing && lacks_seals(*standing))) hole_since = now;
  if (!hole) latest_hole_ends.reset();
  has_new_keys = false;
  next_at_end = std::max(next_at_end, found.seals);
  next_in_hole = std::max(next_in_hole, hole ? hole->first : found.seals);
  standing = found;
}

bool WatchedLog::take_turn(std::int64_t number) {
  const bool is_next = number == next_at_end || number == next_in_hole;
  if (number == next_at_end) ++next_at_end;
  if (number == next_in_hole) ++next_in_hole;
  return is_next;
}

decltype(WatchedLog::alarms) WatchedLog::judge(const Coverage* coverage, const Patience& patience) const {
  // What could not be written may be just what seems to be missing.
  const bool can_judge = coverage != nullptr && standing && !stall;
  return {standing && standing->forks > 0
              ? fmt::format("its key has signed two histories; the other is in {}.fork-{}.db", shelf,
                            standing->forks)
              : "",
          can_judge ? why_gap(*coverage, patience) : "", can_judge ? why_quiet(*coverage, patience) : "",
          stall ? stall->cause : "", standing ? standing->verdict.tampering : ""};
}

// The seals that fill a hole, or the one that says it was pruned, may be on their way.
std::string WatchedLog::why_gap(const Coverage& coverage, const Patience& patience) const {
  const std::optional<RowSpan>& hole = standing->verdict.missing_seals;
  const bool has_lasted = patience.looks_once || coverage.read_until - patience.grace >= hole_since;
  if (!lacks_seals(*standing) || !(has_lasted || is_raised(Alarm::kGap))) return {};
  if (!hole) return standing->verdict.unreached_key;
  return fmt::format(
      "seals {} to {} have not come{}; run 'ratchetlogctl reship --from {}' on the host", hole->first,
      hole->last, latest_hole_ends > hole->last ? fmt::format(", nor some up to {}", *latest_hole_ends) : "",
      hole->first);
}

std::string WatchedLog::why_quiet(const Coverage& coverage, const Patience& patience) const {
  const Micros overdue_before = coverage.read_until - patience.grace;
  const bool could_be_heard = patience.looks_once || overdue_before >= coverage.reachable_since;
  if (!could_be_heard && !is_raised(Alarm::kQuiet)) return {};
  if (standing->deadline && *standing->deadline < overdue_before)
    return "a closing seal was due by " + format_for_people(*standing->deadline);
  if (standing->heard_at.value_or(key_placed_at) >= coverage.read_until - patience.max_silence) return {};
  if (!standing->heard_at) return "nothing has ever come from it";
  return fmt::format("{} {}", standing->stopped ? "it has been stopped since" : "nothing has come since",
                     format_for_people(*standing->heard_at));
}

}  // namespace ratchetlog::kafka
