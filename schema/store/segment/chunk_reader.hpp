// Unpacks the chunks of a segment that may be hostile, each when it is first asked for. Any thread may use
// it.
#pragma once

#include "schema/store/segment/bytes.hpp"
#include "schema/store/segment/frame_cache.hpp"
#include "schema/store/segment/seal_frame.hpp"

namespace ratchetlog::segment {

class ChunkReader {
 public:
  // Reads only the index. Throws NewerFormat after `name`, or Error if the bytes cannot be had.
  ChunkReader(SegmentBytes bytes, const std::string& name);

  // If set, it finishes a sentence about the file, and the index is empty.
  const std::optional<std::string>& fault() const { return fault_; }
  const Index& index() const { return index_; }
  const SegmentBytes& bytes() const { return bytes_; }

  // Both give null for what is damaged, or is not what the index or the seals say.
  std::shared_ptr<const SealFrame> seals(std::size_t chunk) { return seals_.get(chunk); }
  std::shared_ptr<const RecordFrame> records(std::size_t chunk, const SealFrame& seals);

  // Whether the records are so few that many threads may each unpack such a chunk at once.
  [[nodiscard]] bool is_small(std::size_t chunk) const;

  void forget_chunks();
  [[nodiscard]] bool holds_chunks() const { return !seals_.empty() || !records_.empty(); }

 private:
  std::optional<std::string> read_index(const std::string& name);
  std::optional<FrameContent> read_frame(std::uint64_t offset, std::uint64_t size, std::size_t most) const;
  std::shared_ptr<const SealFrame> load_seals(std::size_t chunk);
  std::shared_ptr<const RecordFrame> load_records(std::size_t chunk) const;

  SegmentBytes bytes_;
  Index index_;
  std::optional<std::string> fault_;  // After index_, which finding it fills.
  FrameCache<SealFrame> seals_{[this](std::size_t chunk) { return load_seals(chunk); }};
  FrameCache<RecordFrame> records_{[this](std::size_t chunk) { return load_records(chunk); }};
};

}  // namespace ratchetlog::segment
