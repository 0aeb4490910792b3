// A place that keeps segments: a folder or a bucket.
#pragma once

#include <atomic>
#include <string>

#include "schema/base/bytes.hpp"
#include "schema/source/row_span.hpp"

namespace ratchetlog::output {

struct OutgoingSegment {
  std::string path;  // From shipped_path_of(), and never used before.
  RowSpan seals;
  Buffer bytes;
  bool is_addition = false;  // It repeats a seal that was shipped, with more attestations.
};

// One thread at a time uses it. Each call may block, must end soon after `cancelled`, and throws Error.
class SegmentSink {
 public:
  virtual ~SegmentSink() = default;

  // Comes before any put(), and again before each round of them. Returns the first seal that the place lacks,
  // if it can tell.
  virtual std::optional<std::int64_t> prepare(const Digest& log, const std::atomic<bool>& cancelled) = 0;

  // Returns when the segment is durable there.
  virtual void put(OutgoingSegment segment, const std::atomic<bool>& cancelled) = 0;
};

}  // namespace ratchetlog::output
