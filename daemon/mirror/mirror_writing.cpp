// From waiting parcels to the stores: one transaction for each log.

#include <thread>

#include "daemon/mirror/mirror.hpp"
#include "schema/base/parallel.hpp"

namespace ratchetlog::mirror {
namespace {

// With fewer, starting threads for a check costs more than it saves.
constexpr std::int64_t kRecordsWorthThreads = 16384;

constexpr std::size_t kMaxNamedKeys = 4;

}  // namespace

// What a flush does for one log.
struct Mirror::Write {
  WatchedLog* log = nullptr;
  std::size_t replayed = 0;  // So many of its pending parcels come from the journal.
  bool may_stay_open = false;
  bool is_journaled = false;

  std::vector<MirroredLog::Outcome> outcomes;
  MirrorStatus status;
  std::optional<std::string> failure;
};

void Mirror::flush() {
  std::vector<WatchedLog*> due;
  std::vector<WatchedLog*> amended;
  for (auto& [identity, log] : logs_) {
    const bool needs_look = !log.status || log.has_new_keys || (log.is_unchecked && !log.open);
    if (!log.pending.empty() || (needs_look && watches(identity) && !log.stall)) due.push_back(&log);
    if (!log.pending.empty() || !log.amendments.empty()) amended.push_back(&log);
  }
  if (!due.empty()) {
    arrival_clock_.save();
    write(due, Check::kWhenDue);
  }
  for (WatchedLog* log : amended) amend(*log);
  pending_bytes_ = 0;
}

std::vector<Mirror::Write> Mirror::plan_writes(const std::vector<WatchedLog*>& logs, Check check) {
  const bool uses_journal =
      has_room_in_journal() && (is_journaling() || logs.size() > options_.most_commits_in_flush);
  std::vector<Write> writes;
  writes.reserve(logs.size());
  std::size_t open = count_open_logs();
  for (WatchedLog* log : logs) {
    Write& write = writes.emplace_back(Write{log});
    const bool may_journal = uses_journal && !needs_replay(*log) && suits_journal(*log);
    const std::optional<std::size_t> replayed = replay(*log);
    if (!replayed) write.failure = log->stall->cause;
    write.replayed = replayed.value_or(0);
    write.may_stay_open = check == Check::kWhenDue && !log->pending.empty() && !log->packing.is_running &&
                          (log->open || open++ < options_.most_open_logs);
    write.is_journaled = write.may_stay_open && may_journal;
  }
  return writes;
}

// On any thread. Unless they may stay open, the stores are closed and checked. So they are if a hole appears,
// or the keys are new.
void Mirror::carry_out(Write& write) const {
  using Outcome = MirroredLog::Outcome;
  if (write.failure) return;
  WatchedLog& log = *write.log;
  try {
    const Micros now = clock_.wall();
    MirroredLog& mirrored = log.open_stores(options_.out, clock_.since_boot());
    for (Arrival& arrival : log.pending) {
      write.outcomes.push_back(mirrored.add(arrival));
      log.open->unchecked_records += arrival.parcel.seal().count;
    }
    const bool stays_open = write.may_stay_open && log.status && !log.has_new_keys &&
                            std::ranges::count(write.outcomes, Outcome::kStoredAfterHole) == 0;
    write.is_journaled = write.is_journaled && stays_open &&
                         std::ranges::count(write.outcomes, Outcome::kStored) == std::ssize(write.outcomes);
    if (!write.is_journaled) mirrored.commit();
    log.is_unchecked = stays_open;
    if (stays_open) {
      write.status = mirrored.glance(now);
      write.status.verdict = log.status->verdict;
      return;
    }
    const bool is_large = log.open->unchecked_records >= kRecordsWorthThreads;
    write.status = mirrored.survey(log.trusted_keys, options_.keeping.accepted, registry_, now,
                                   is_large ? std::clamp(std::thread::hardware_concurrency(), 1U, 4U) : 1);
  } catch (const std::exception& error) {
    write.failure = error.what();
    write.is_journaled = false;
  }
  log.open.reset();
  for (const auto& [identity, key] : log.trusted_keys) key->remember_signatures();
}

void Mirror::write(const std::vector<WatchedLog*>& logs, Check check) {
  std::vector<Write> writes = plan_writes(logs, check);
  static const std::size_t processors = std::thread::hardware_concurrency();
  const auto commits = static_cast<std::size_t>(std::ranges::count(writes, false, &Write::is_journaled));
  for_each_index(writes.size(), std::min(commits + std::min(processors, writes.size() / 8), kWriters),
                 [&](std::size_t index) { carry_out(writes[index]); });

  std::vector<WatchedLog*> journaled;
  for (const Write& write : writes) {
    if (write.is_journaled) journaled.push_back(write.log);
  }
  if (!journal(journaled)) commit(journaled);
  for (Write& write : writes) {
    if (write.is_journaled && !write.log->open) write.failure = write.log->stall->cause;
    take_result(write);
  }
}

void Mirror::take_result(const Write& write) {
  WatchedLog& log = *write.log;
  const std::vector<Arrival> arrivals = std::exchange(log.pending, {});
  if (write.failure) {
    stall(log, *write.failure);
    for (const Arrival& arrival : std::span(arrivals).subspan(write.replayed))
      feed_.note_unwritten(log.identity, arrival);
    return;
  }
  if (!write.is_journaled) note_committed(log);
  const std::int64_t stored_before = counts_.seals;
  for (std::size_t each = write.replayed; each < arrivals.size(); ++each)
    count(log, arrivals[each], write.outcomes[each]);
  const std::optional<RowSpan>& unseen = write.status.verdict.pruned_unseen;
  if (unseen && std::exchange(log.pruned_unseen, unseen) != unseen) {
    options_.warn(fmt::format("warning: {}: its host pruned records {} to {} before they came", log.file_stem,
                              unseen->first, unseen->last));
  }
  log.set_status(write.status, clock_.wall());
  if (log.successor_keys.size() > kMaxNamedKeys) {
    log.successor_keys.clear();
    log.stored_keys.reset();
  }
  if (log.stall && counts_.seals > stored_before) log.stall->retry_at = 0;
  if (log.stall && !feed_.has_unwritten(log.identity) && (!arrivals.empty() || !log.stall->awaits_parcels))
    log.stall.reset();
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
    case MirroredLog::Outcome::kInPackedHole:
      if (!std::exchange(log.has_warned_of_packed_hole, true)) {
        options_.warn(fmt::format(
            "warning: {}: passing over seal {} and any like it, as its place was packed while it was "
            "missing; keep an export from the host instead",
            log.file_stem, seal.number));
      }
      return refuse(Refusal::kMisplaced);
    case MirroredLog::Outcome::kTooManyForks: return refuse(Refusal::kTooManyForks);
    case MirroredLog::Outcome::kStoredAfterHole: log.latest_hole_ends = seal.number - 1; break;
    case MirroredLog::Outcome::kStored: break;
  }
  ++counts_.seals;
  counts_.records += seal.count;
  if (!seal.extensions.discontinuity) return;
  ++counts_.discontinuities;
  options_.warn(fmt::format("discontinuity: {}: in seal {} it says that {:.300}", log.file_stem, seal.number,
                            *seal.extensions.discontinuity));
}

void Mirror::stall(WatchedLog& log, std::string cause) {
  if (!log.stall) log.stall = {.retry_at = clock_.since_boot() + kSecond, .back_off = kSecond};
  log.stall->cause = std::move(cause);
}

}  // namespace ratchetlog::mirror
