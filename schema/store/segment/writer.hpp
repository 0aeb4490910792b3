// Writes a segment as a stream of bytes, to a file or to memory, holding one chunk at a time. It checks that
// each batch is what its seal says, but no signature, and not that one seal follows another.
#pragma once

#include <map>

#include "schema/store/segment/seal_frame.hpp"

namespace ratchetlog {

class SegmentWriter {
 public:
  using Sink = std::function<void(Bytes)>;

  // zstd's levels. Above this one, much more time buys only a few per cent.
  static constexpr int kUsualLevel = 9;

  // Every call may throw what `sink` throws, and the segment is then of no use.
  explicit SegmentWriter(Sink sink, int level = kUsualLevel);

  // Before the first batch that the key signs, with lineage_of() its period; and when a seal names a
  // successor.
  void add_key(const KeyRow& key);

  // False, with nothing added, unless the batch is whole and its frontier fits its seal. Throws Error unless
  // its numbers follow those before it. The first batch should have the frontier before it as `attestations`.
  [[nodiscard]] bool add_batch(const SealedBatch& batch, Bytes attestations = {});

  // The tree before the next batch, if it is known from elsewhere. It only saves space.
  void assume_tree(std::optional<merkle::Range> tree) { tree_ = std::move(tree); }

  // Takes over a chunk of another segment as it is stored.
  void add_stored_chunk(const segment::ChunkEntry& entry, Bytes stored);

  // Writes the rest. Call it once.
  void finish();

 private:
  struct KnownKey {
    KeyRow row;
    Digest log;
    Digest identity;
  };

  void require_order(std::int64_t seal, std::int64_t first_seq) const;
  std::optional<merkle::Range> grow_tree(const SealedBatch& batch, std::span<const Digest> leaves,
                                         Bytes attestations);
  void write_chunk();

  Sink sink_;
  int level_;
  std::map<std::int64_t, KnownKey> keys_;  // By first period.
  std::vector<segment::ChunkEntry> chunks_;
  segment::SealFrame seals_;
  segment::RecordFrameWriter records_;
  std::size_t chunk_estimate_ = 0;
  std::optional<merkle::Range> tree_;
  std::int64_t last_seal_ = -1;
  std::int64_t end_seq_ = 0;
};

}  // namespace ratchetlog
