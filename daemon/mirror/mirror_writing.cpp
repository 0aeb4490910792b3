// From waiting parcels to the stores: one transaction for each log.

#include <thread>

#include "daemon/mirror/mirror.hpp"
#include "schema/base/parallel.hpp"

namespace ratchetlog::mirror {
namespace {

// Each mostly waits for the disk, which can serve many syncs at once.
constexpr std::size_t kWriters = 16;

// With fewer, starting threads for a check costs more than it saves.
constexpr std::int64_t kRecordsWorthThreads = 16384;

constexpr std::size_t kMaxNamedKeys = 4;

struct Written {
  std::vector<MirroredLog::Outcome> outcomes;
  MirrorStatus status;
  std::optional<std::string> failure;
};

// Unless `may_stay_open`, the stores are closed and checked. So they are if a hole appears, or the keys are
// new.
Written write_log(const Mirror::Options& options, WatchedLog& log, const sign::Registry& registry,
                  const Clock& clock, bool may_stay_open) {
  Written written;
  try {
    const Micros now = clock.wall();
    MirroredLog& mirrored = log.open_stores(options.out, clock.since_boot());
    for (Arrival& arrival : log.pending) {
      written.outcomes.push_back(mirrored.add(arrival));
      log.open->unchecked_records += arrival.parcel.seal().count;
    }
    mirrored.commit();
    log.is_unchecked = may_stay_open && log.status && !log.has_new_keys &&
                       std::ranges::count(written.outcomes, MirroredLog::Outcome::kStoredAfterHole) == 0;
    if (log.is_unchecked) {
      written.status = mirrored.glance(now);
      written.status.verdict = log.status->verdict;
      return written;
    }
    const bool is_large = log.open->unchecked_records >= kRecordsWorthThreads;
    written.status = mirrored.survey(log.trusted_keys, options.keeping.accepted, registry, now,
                                     is_large ? std::clamp(std::thread::hardware_concurrency(), 1U, 4U) : 1);
  } catch (const std::exception& error) {
    written = {.failure = error.what()};
  }
  log.open.reset();
  for (const auto& [identity, key] : log.trusted_keys) key->remember_signatures();
  return written;
}

}  // namespace

void Mirror::flush() {
  std::vector<WatchedLog*> due;
  for (auto& [identity, log] : logs_) {
    const bool needs_look = !log.status || log.has_new_keys || (log.is_unchecked && !log.open);
    if (!log.pending.empty() || (needs_look && watches(identity) && !log.stall)) due.push_back(&log);
  }
  if (!due.empty()) arrival_clock_.save();
  write(due, Check::kWhenDue);
  for (auto& [identity, log] : logs_) amend(log);
  pending_bytes_ = 0;
}

void Mirror::write(const std::vector<WatchedLog*>& logs, Check check) {
  std::vector<bool> may_stay_open;
  may_stay_open.reserve(logs.size());
  std::size_t open = count_open_logs();
  for (const WatchedLog* log : logs)
    may_stay_open.push_back(check == Check::kWhenDue && !log->pending.empty() && !log->packing.is_running &&
                            (log->open || open++ < options_.most_open_logs));
  std::vector<Written> results(logs.size());
  for_each_index(logs.size(), kWriters, [&](std::size_t index) {
    results[index] = write_log(options_, *logs[index], registry_, clock_, may_stay_open[index]);
  });

  const Micros now = clock_.wall();
  for (std::size_t index = 0; index < logs.size(); ++index) {
    WatchedLog& log = *logs[index];
    const Written& result = results[index];
    const std::vector<Arrival> arrivals = std::exchange(log.pending, {});
    if (result.failure) {
      stall(log, *result.failure);
      for (const Arrival& arrival : arrivals) feed_.note_unwritten(log.identity, arrival);
      continue;
    }
    const std::int64_t stored_before = counts_.seals;
    for (std::size_t each = 0; each < arrivals.size(); ++each)
      count(log, arrivals[each], result.outcomes[each]);
    const std::optional<RowSpan>& unseen = result.status.verdict.pruned_unseen;
    if (unseen && std::exchange(log.pruned_unseen, unseen) != unseen) {
      options_.warn(fmt::format("warning: {}: its host pruned records {} to {} before they came",
                                log.file_stem, unseen->first, unseen->last));
    }
    log.set_status(result.status, now);
    if (log.successor_keys.size() > kMaxNamedKeys) {
      log.successor_keys.clear();
      log.stored_keys.reset();
    }
    if (log.stall && counts_.seals > stored_before) log.stall->retry_at = 0;
    if (log.stall && !feed_.has_unwritten(log.identity) && (!arrivals.empty() || !log.stall->awaits_parcels))
      log.stall.reset();
  }
}

void Mirror::count(WatchedLog& log, const Arrival& arrival, MirroredLog::Outcome outcome) {
  const Seal& seal = arrival.parcel.seal();
  if (outcome == MirroredLog::Outcome::kAltered || outcome == MirroredLog::Outcome::kTooManyForks)
    feed_.note_refused(log.identity, arrival, outcome);
  switch (outcome) {
    case MirroredLog::Outcome::kDuplicate:
      take_redactions_of(log, arrival);
      return refuse(Refusal::kDuplicate);
    case MirroredLog::Outcome::kAltered: return refuse(Refusal::kAltered);
    case MirroredLog::Outcome::kMisplaced: return refuse(Refusal::kMisplaced);
    case MirroredLog::Outcome::kTooManyForks: return refuse(Refusal::kTooManyForks);
    case MirroredLog::Outcome::kStoredAfterHole: log.latest_hole_ends = seal.number - 1; break;
    case MirroredLog::Outcome::kStored: break;
  }
  ++counts_.seals;
  counts_.records += seal.count;
  if (!seal.extensions.discontinuity) return;
  ++counts_.discontinuities;
  options_.warn(fmt::format("alarm: discontinuity: {}: in seal {} it says that {:.300}", log.file_stem,
                            seal.number, *seal.extensions.discontinuity));
}

void Mirror::stall(WatchedLog& log, std::string cause) {
  if (!log.stall) log.stall = {.retry_at = clock_.since_boot() + kSecond, .back_off = kSecond};
  log.stall->cause = std::move(cause);
}

}  // namespace ratchetlog::mirror
