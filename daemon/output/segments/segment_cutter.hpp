// Makes segments out of the daemon's store, beside its writer. Each is an unbroken run of whole seals, so it
// is valid by itself and among any others of its log.
#pragma once

#include <map>

#include "daemon/output/follow/destination.hpp"
#include "daemon/output/segments/segment_sink.hpp"
#include "schema/store/read_only_store.hpp"

namespace ratchetlog::output {

// Its calls throw Error, and do so soon after `cancelled`.
class SegmentCutter {
 public:
  // A segment ends with the first chunk that brings it to this size.
  static constexpr std::size_t kEnoughBytes = 8 << 20;

  SegmentCutter(const FollowedStore& store, const std::atomic<bool>& cancelled)
      : store_(store.file, store.vfs), cancelled_(cancelled) {}

  Digest log();

  // The first seal in the store, from this number on. The closing seals that prunes have left count, since
  // only their dates show that a prune was in time.
  std::optional<std::int64_t> first_from(std::int64_t number);

  // As much of `seals` as one segment should hold, from the first on. Nothing if that seal is damaged.
  std::optional<OutgoingSegment> cut(RowSpan seals);

  // The length of the attestations of the first `most` of these seals that have any.
  std::map<std::int64_t, std::int64_t> attestation_lengths(RowSpan seals, std::int64_t most);

 private:
  ReadOnlyStore store_;
  const std::atomic<bool>& cancelled_;
};

}  // namespace ratchetlog::output
