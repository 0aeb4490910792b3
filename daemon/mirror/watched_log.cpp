#include "daemon/mirror/watched_log.hpp"

#include "schema/base/calendar.hpp"

namespace ratchetlog::mirror {
namespace {

bool lacks_seals(const MirrorStatus& status) {
  return status.verdict.missing_seals || !status.verdict.unreached_key.empty();
}

}  // namespace

KeySuccession WatchedLog::succession(const sign::Registry& registry) const {
  std::vector<LogKeyPtr> trusted;
  trusted.reserve(trusted_keys.size());
  for (const auto& entry : trusted_keys) trusted.push_back(entry.second);
  return {std::move(trusted), registry};
}

const PublicKeyFile* WatchedLog::key_pinning(const Redaction& order) const {
  for (const auto& entry : trusted_keys) {
    const PublicKeyFile& key = entry.second->file();
    if (key.policy.officer && order.is_signed_by(*key.policy.officer, identity)) return &key;
  }
  return nullptr;
}

MirroredLog& WatchedLog::open_stores(const std::filesystem::path& out, Micros since_boot) {
  if (!open) open = {std::make_unique<MirroredLog>(out, file_stem), since_boot};
  return *open->stores;
}

void WatchedLog::set_status(const MirrorStatus& found, Micros now) {
  const std::optional<RowSpan>& hole = found.verdict.missing_seals;
  if (lacks_seals(found) && !(status && lacks_seals(*status))) hole_since = now;
  if (!hole) latest_hole_ends.reset();
  has_new_keys = false;
  next_at_end = std::max(next_at_end, found.seals);
  next_in_hole = std::max(next_in_hole, hole ? hole->first : found.seals);
  status = found;
}

bool WatchedLog::take_turn(std::int64_t number) {
  const bool is_next = number == next_at_end || number == next_in_hole;
  if (number == next_at_end) ++next_at_end;
  if (number == next_in_hole) ++next_in_hole;
  return is_next;
}

decltype(WatchedLog::alarms) WatchedLog::judge(const std::optional<Coverage>& coverage,
                                               const AlarmThresholds& thresholds) const {
  // What could not be written may be just what seems to be missing.
  const bool can_judge = coverage && status && !stall;
  return {status && status->forks > 0
              ? fmt::format("its key has signed two histories; the other is in {}.fork-{}.db", file_stem,
                            status->forks)
              : "",
          can_judge ? why_gap(*coverage, thresholds) : "", can_judge ? why_quiet(*coverage, thresholds) : "",
          stall ? stall->cause : "", status ? status->verdict.tampering : ""};
}

// The seals that fill a hole, or the one that says it was pruned, may be on their way.
std::string WatchedLog::why_gap(const Coverage& coverage, const AlarmThresholds& thresholds) const {
  const std::optional<RowSpan>& hole = status->verdict.missing_seals;
  const bool has_lasted = thresholds.looks_once || coverage.read_until - thresholds.grace >= hole_since;
  if (!lacks_seals(*status) || !(has_lasted || is_raised(Alarm::kGap))) return {};
  if (!hole) return status->verdict.unreached_key;
  return fmt::format(
      "seals {} to {} have not come{}; run 'ratchetlogctl reship --from {}' on the host", hole->first,
      hole->last, latest_hole_ends > hole->last ? fmt::format(", nor some up to {}", *latest_hole_ends) : "",
      hole->first);
}

std::string WatchedLog::why_quiet(const Coverage& coverage, const AlarmThresholds& thresholds) const {
  const Micros overdue_before = coverage.read_until - thresholds.grace;
  const bool could_be_heard = thresholds.looks_once || overdue_before >= coverage.reachable_since;
  if (!could_be_heard && !is_raised(Alarm::kQuiet)) return {};
  if (status->deadline && *status->deadline < overdue_before)
    return "a closing seal was due by " + format_for_people(*status->deadline);
  if (status->heard_at.value_or(key_placed_at) >= coverage.read_until - thresholds.max_silence) return {};
  if (!status->heard_at) return "nothing has ever come from it";
  return fmt::format("{} {}", status->stopped ? "it has been stopped since" : "nothing has come since",
                     format_for_people(*status->heard_at));
}

}  // namespace ratchetlog::mirror
