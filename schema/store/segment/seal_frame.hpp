// The seals of one chunk, with all that a store keeps beside them. Hashes that the chunk itself gives may be
// left out. Reading works them out again, so the seals are the very ones that were signed, and a change to
// anything that they came from breaks the signature.
#pragma once

#include <functional>

#include "schema/source/sealed_batch.hpp"
#include "schema/store/segment/index.hpp"
#include "schema/store/segment/record_frame.hpp"

namespace ratchetlog::segment {

inline constexpr std::size_t kMaxSealsInChunk = 4096;

struct ChunkSeal {
  SealRow row;
  std::vector<Redaction> redactions;
  Buffer attestations;
  std::size_t first_record = 0;  // Its place in the chunk's RecordFrame, which has none that is redacted.

  // The tree before this seal. Set it for writing to have the batch's digest, the root and the frontier left
  // out. Reading sets it only where it is stored.
  std::optional<merkle::Range> tree_before;

  // The batch, or the part of it in `seqs`. Its records point into `frame`, or are absent if that is null.
  SealedBatch with_records(const RecordFrame* frame, RowSpan seqs = {}) const;
};

struct SealFrame {
  // What a seal's hash takes besides the stored seal. They serve only to work out the links.
  Digest log{};
  Digest key{};

  std::vector<ChunkSeal> seals;  // At least one. Seal and record numbers only rise.
  std::size_t records = 0;       // That the chunk's RecordFrame must have.
  std::size_t memory = 0;

  ChunkExtent extent() const;
  Buffer encode() const;

  // Nothing unless every seal is well formed. `read_records` is called only if a digest was left out, and
  // gives null if they are damaged.
  static std::optional<SealFrame> parse(Bytes content,
                                        const std::function<const RecordFrame*()>& read_records);
};

}  // namespace ratchetlog::segment
