// From waiting parcels to the stores: one transaction for each log.

#include "daemon/mirror/mirror.hpp"
#include "schema/base/parallel.hpp"

namespace ratchetlog::mirror {
namespace {

// Each mostly waits for the disk.
constexpr std::size_t kWriters = 4;

constexpr std::size_t kMaxNamedKeys = 4;

struct Written {
  std::vector<MirroredLog::Outcome> outcomes;
  MirrorStatus status;
  std::optional<std::string> failure;
};

Written write_log(const std::filesystem::path& out, WatchedLog& log, const sign::Registry& registry,
                  Micros now) {
  try {
    Written written;
    MirroredLog mirrored(out, log.file_stem);
    for (Arrival& arrival : log.pending) written.outcomes.push_back(mirrored.add(arrival));
    mirrored.commit();
    written.status = mirrored.survey(log.trusted_keys, registry, now);
    return written;
  } catch (const std::exception& error) {
    return {.failure = error.what()};
  }
}

}  // namespace

void Mirror::flush() {
  std::vector<WatchedLog*> due;
  for (auto& [identity, log] : logs_) {
    if (!log.pending.empty() || (watches(identity) && (!log.status || log.has_new_keys) && !log.stall))
      due.push_back(&log);
  }
  write(due);
  for (auto& [identity, log] : logs_) amend(log);
  pending_bytes_ = 0;
}

void Mirror::write(const std::vector<WatchedLog*>& logs) {
  const Micros now = clock_.wall();
  std::vector<Written> results(logs.size());
  for_each_index(logs.size(), kWriters, [&](std::size_t index) {
    results[index] = write_log(options_.out, *logs[index], registry_, now);
  });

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
