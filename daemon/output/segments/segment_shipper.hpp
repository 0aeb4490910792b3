// Moves a stretch of the store to a sink as segments. A closing seal that has gained attestations since it
// went is sent again, in a segment of its own.
#pragma once

#include <functional>
#include <set>

#include "daemon/output/segments/segment_cutter.hpp"

namespace ratchetlog::output {

// One thread at a time uses it.
class SegmentShipper {
 public:
  struct Round {
    RowSpan seals;                    // May be empty.
    std::set<std::int64_t> attested;  // Seals that may have gained attestations.
  };

  struct Listener {
    std::function<void(std::int64_t)> on_shipped_before;
    std::function<void(std::string)> on_problem;
  };

  SegmentShipper(std::unique_ptr<SegmentSink> sink, FollowedStore store)
      : sink_(std::move(sink)), store_(std::move(store)) {}

  // It first ships whatever earlier seals the sink says that it lacks. Returns the first seal for the next
  // round. Blocks, and throws Error.
  std::int64_t ship(const Round& round, const Listener& listener, const std::atomic<bool>& cancelled);

 private:
  void add_attestations(SegmentCutter& cutter, std::int64_t seal, const std::atomic<bool>& cancelled);

  const std::unique_ptr<SegmentSink> sink_;
  const FollowedStore store_;
  std::map<std::int64_t, std::int64_t> shipped_lengths_;  // Of the attestations in the last segments.
};

}  // namespace ratchetlog::output
