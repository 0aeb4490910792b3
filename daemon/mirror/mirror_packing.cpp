// Which logs the packing thread looks at, and what it reports.
#include "daemon/mirror/mirror.hpp"
#include "schema/base/duration.hpp"

namespace ratchetlog::mirror {
namespace {

// Their stores do not stay open meanwhile.
constexpr std::size_t kLogsInPackingRound = 16;

// A hole may yet be filled, and a finding is evidence, so both stay in the store.
std::int64_t sound_before_in(const StoreVerdict& verdict) {
  if (!verdict.tampering.empty()) return 0;
  return verdict.missing_seals ? std::min(verdict.missing_seals->first, verdict.end) : verdict.end;
}

// That of the newest key, which is the one that `fleet` goes by.
Micros retention_pinned_for(const WatchedLog& log) {
  const auto first_period = [](const auto& entry) { return entry.second->file().first_period(); };
  return std::ranges::max_element(log.trusted_keys, {}, first_period)->second->file().policy.min_retention;
}

}  // namespace

PackingJob Mirror::packing_job_for(WatchedLog& log) {
  const KeepingOptions& keeping = options_.keeping;
  PackingJob job{.out = options_.out,
                 .stem = log.file_stem,
                 .log = log.identity,
                 .sound_before = log.status ? sound_before_in(log.status->verdict) : 0,
                 .pack_after = keeping.pack_after.value(),
                 .retention = keeping.retention,
                 .earliest_now = arrival_clock_.earliest(),
                 .latest_now = arrival_clock_.latest()};
  const Micros pinned = retention_pinned_for(log);
  if (job.retention && *job.retention < pinned && !keeping.ignores_pinned_retention) {
    job.retention = pinned;
    if (log.packing.due_at == 0) {
      options_.warn(
          fmt::format("warning: {}: its key pins a retention of {}, so it is kept that long; see "
                      "--ignore-pinned-retention",
                      log.file_stem, format_duration(pinned)));
    }
  }
  if (job.retention) job.pack_after = std::min(job.pack_after, *job.retention / 4);
  log.packing.due_at = clock_.since_boot() + std::clamp(job.pack_after / 4, 100 * kMillisecond, kHour);
  return job;
}

void Mirror::take_packing_result(WatchedLog& log, const PackingResult& result) {
  WatchedLog::Packing& packing = log.packing;
  const Micros now = clock_.since_boot();
  packing.is_running = false;
  if (result.has_more) packing.due_at = packing.began_at;
  counts_.segments_packed += result.packed;
  counts_.segments_expired += result.expired;

  packing.waiting_since =
      result.waits_for_reader ? std::optional(packing.waiting_since.value_or(now)) : std::nullopt;
  std::string failure = result.failure;
  if (failure.empty() && now - packing.waiting_since.value_or(now) > kDay)
    failure = "a reader, such as 'ratchetlog show --follow', has held its files for over a day";
  if (std::exchange(packing.failure, failure) != failure && !failure.empty())
    options_.warn(fmt::format("warning: {}: cannot be packed or expire: {}", log.file_stem, failure));
}

void Mirror::take_packing_results() {
  for (const auto& [identity, result] : packing_.take_results()) {
    if (const auto log = logs_.find(identity); log != logs_.end()) take_packing_result(log->second, result);
  }
}

// An open store waits for its check, which closes it.
bool Mirror::start_packing(Micros due_by) {
  take_packing_results();
  if (packing_.is_busy() || !options_.keeping.pack_after) return packing_.is_busy();

  // A log that is stalled by a full disk needs its expiry most.
  std::vector<WatchedLog*> due;
  for (auto& [identity, log] : logs_) {
    const bool has_stores = log.status ? log.status->seals > 0 : log.stall.has_value();
    if (has_stores && !log.open && log.packing.due_at <= due_by && watches(identity)) due.push_back(&log);
  }
  std::ranges::sort(due, {}, [](const WatchedLog* log) { return log->packing.due_at; });
  due.resize(std::min(due.size(), kLogsInPackingRound));
  std::vector<PackingJob> jobs;
  for (WatchedLog* log : due) {
    log->packing.is_running = true;
    log->packing.began_at = due_by;
    jobs.push_back(packing_job_for(*log));
  }
  if (!jobs.empty()) packing_.start(std::move(jobs));
  return packing_.is_busy();
}

void Mirror::pack_and_expire() {
  arrival_clock_.save();
  start_packing(clock_.since_boot());
}

void Mirror::finish_packing() {
  arrival_clock_.save();
  const Micros began_at = clock_.since_boot();
  do {
    packing_.wait();
  } while (start_packing(began_at));
}

}  // namespace ratchetlog::mirror
