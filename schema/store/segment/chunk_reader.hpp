// Unpacks the chunks of a segment that may be hostile, each when it is first asked for. Any thread may use
// it.
#pragma once

#include "schema/store/segment/bytes.hpp"
#include "schema/store/segment/frame_cache.hpp"
#include "schema/store/segment/seal_frame.hpp"

namespace ratchetlog::segment {

// The most that an idle reader keeps of its keys, and of its first and last seal.
inline constexpr std::size_t kMostKeptWhileIdle = 16 << 10;

class ChunkReader {
 public:
  // Reads only the index. Throws NewerFormat after `name`, or Error if the bytes cannot be had.
  ChunkReader(SegmentBytes bytes, const std::string& name);

  // If set, it finishes a sentence about the file, and the index is empty.
  const std::optional<std::string>& fault() const { return fault_; }
  // A folder may have any number of segments, so the index lacks keys that take much memory. Use keys().
  const Index& index() const { return index_; }
  std::shared_ptr<const std::vector<KeyRow>> keys();
  const SegmentBytes& bytes() const { return bytes_; }

  // Both give null for what is damaged, or is not what the index or the seals say.
  std::shared_ptr<const SealFrame> seals(std::size_t chunk) { return seals_.get(chunk); }
  std::shared_ptr<const RecordFrame> records(std::size_t chunk, const SealFrame& seals);

  // So many of the chunk's records have been handed on, and are unlikely to be asked for again.
  void note_streamed(std::size_t chunk, std::size_t count, const SealFrame& seals) {
    records_.note_read(chunk, count, seals.records);
  }

  // Whether the records are so few that many threads may each unpack such a chunk at once.
  [[nodiscard]] bool is_small(std::size_t chunk) const;

  void forget_chunks();
  [[nodiscard]] bool holds_chunks() const { return !seals_.empty() || !records_.empty() || !keys_.empty(); }

 private:
  struct LargeKeys {
    std::vector<KeyRow> rows;
    std::size_t memory = 0;
  };

  std::shared_ptr<const LargeKeys> load_keys() const;
  std::optional<std::string> read_index(const std::string& name);
  std::optional<FrameContent> read_frame(std::uint64_t offset, std::uint64_t size, std::size_t most) const;
  std::shared_ptr<const SealFrame> load_seals(std::size_t chunk);
  std::shared_ptr<const RecordFrame> load_records(std::size_t chunk) const;

  SegmentBytes bytes_;
  Index index_;
  std::optional<std::uint64_t> offset_of_large_keys_;  // That of the index, if it lacks them.
  std::optional<std::string> fault_;                   // After those two, which finding it fills.
  FrameCache<LargeKeys> keys_{[this](std::size_t /*chunk*/) { return load_keys(); }};
  FrameCache<SealFrame> seals_{[this](std::size_t chunk) { return load_seals(chunk); }};
  FrameCache<RecordFrame> records_{[this](std::size_t chunk) { return load_records(chunk); }};
};

}  // namespace ratchetlog::segment
