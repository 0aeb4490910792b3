// The work of a PackingJob on one of the log's stores. All calls throw Error.
#pragma once

#include "daemon/mirror/keep/checked_segment.hpp"
#include "daemon/mirror/keep/packed_history.hpp"
#include "daemon/mirror/keep/packing.hpp"
#include "schema/store/front_removal.hpp"
#include "schema/store/mirror/arrival_times.hpp"

namespace ratchetlog::mirror {

class StorePacker {
 public:
  StorePacker(const PackingJob& job, std::size_t branch, const std::atomic<bool>& stop,
              PackingResult& result);

  // In store_packer_packing.cpp. Writes one segment, if one is due. False if not.
  bool pack();

  // In store_packer_removing.cpp. Both leave everything while the store has a reader. The first removes from
  // the store what segments hold, and the second the segments that have expired.
  void let_go();
  void expire();

  // Of the store and its segments.
  std::int64_t first_seal();

 private:
  struct Stretch;

  // Runs `step` under the lock on the log.
  void with_store(const std::function<void(StoreWriter&)>& step);

  std::optional<Micros> arrival_of(const Seal& seal);
  Micros arrival_or_now(const Seal& seal);
  std::int64_t first_seal_in_store();

  std::int64_t first_seal_to_keep(StoreWriter& store) const;
  bool admits(Stretch& stretch, const Seal& seal);
  void read_some(Stretch& stretch, StoreWriter& store);
  bool publish(const Stretch& stretch, const CheckedSegment& segment);

  bool remove_some(StoreWriter& store, std::int64_t end);
  bool has_expired(OpenSegment& segment, Micros retention);
  std::optional<Descriptor> lock_out_readers();

  const PackingJob& job_;
  const bool is_fork_;
  const std::filesystem::path file_;
  const std::atomic<bool>& stop_;
  PackingResult& result_;
  ArrivalTimes arrivals_;
  bool has_taken_lock_ = false;
};

}  // namespace ratchetlog::mirror
