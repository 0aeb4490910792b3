#include "daemon/mirror/keep/store_packer.hpp"

#include <thread>

#include "daemon/mirror/keep/files.hpp"
#include "verifier/rules/trust/dating.hpp"

namespace ratchetlog::mirror {

StorePacker::StorePacker(const PackingJob& job, std::size_t branch, const std::atomic<bool>& stop,
                         PackingResult& result)
    : job_(job),
      is_fork_(branch > 0),
      file_(store_file(job.out, job.stem, branch)),
      stop_(stop),
      result_(result),
      arrivals_(job.out) {}

void StorePacker::with_store(const std::function<void(StoreWriter&)>& step) {
  // A writer that waits for the lock tries it every 10 ms.
  if (std::exchange(has_taken_lock_, true)) std::this_thread::sleep_for(std::chrono::milliseconds(12));
  const Descriptor lock = lock_log(job_.out, job_.stem, kMinute);
  StoreWriter store(file_, nullptr);
  step(store);
}

// A time that is impossible by now came from a wrong clock.
std::optional<Micros> StorePacker::arrival_of(const Seal& seal) {
  const std::optional<Micros> time =
      arrivals_.time_of(job_.log, seal.number, seal.hash(), kEarliestPossibleTime);
  return time <= job_.latest_now + kDay ? time : std::nullopt;
}

// Release 1.0.0 kept no times, so the retention of what it stored counts from when that is first noticed.
Micros StorePacker::arrival_or_now(const Seal& seal) {
  if (const std::optional<Micros> time = arrival_of(seal)) return *time;
  const Descriptor lock = lock_log(job_.out, job_.stem, kMinute);
  // The seal may have come since the times were read, and so after `latest_now`.
  arrivals_ = ArrivalTimes(job_.out);
  if (const std::optional<Micros> time = arrival_of(seal)) return *time;
  record_arrivals(job_.out, job_.log, std::array{SealArrival{seal.number, seal.hash(), job_.latest_now}});
  arrivals_ = ArrivalTimes(job_.out);
  return job_.latest_now;
}

std::int64_t StorePacker::first_seal_in_store() {
  std::int64_t first = 0;
  with_store(
      [&](StoreWriter& store) { first = store.queries().oldest_seal().value_or(SealRow()).seal.number; });
  return first;
}

std::int64_t StorePacker::first_seal() {
  PackedHistory packed(file_);
  return std::min(packed.count() > 0 ? packed.open(0).seals().first : kMaxOrdinal, first_seal_in_store());
}

}  // namespace ratchetlog::mirror
