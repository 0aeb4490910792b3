// Packs the older part of one log's stores into segments, and removes the segments that have expired.
//
// It runs beside the mirror's writer, and takes the lock on the log only for short steps. A segment is synced
// and read back before it gets its name, and the store lets go of its part only after that. So at any crash,
// every seal is in one of them or in both.
#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <string>

#include "schema/base/bytes.hpp"
#include "schema/base/micros.hpp"

namespace ratchetlog::mirror {

struct PackingJob {
  std::filesystem::path out;
  std::string stem;
  Digest log{};
  std::int64_t sound_before = 0;  // The first store's seals before this one have passed the mirror's check.
  Micros pack_after = 0;
  std::optional<Micros> retention;
  Micros earliest_now = 0;  // By the ArrivalClock.
  Micros latest_now = 0;
};

struct PackingResult {
  std::int64_t packed = 0;  // Segments.
  std::int64_t expired = 0;
  bool has_more = false;
  bool waits_for_reader = false;
  std::string failure;
};

// Does a bounded share of what is due, and less once `stop` is set. Never throws.
PackingResult pack_and_expire(const PackingJob& job, const std::atomic<bool>& stop);

}  // namespace ratchetlog::mirror
