// A seal with all that a store holds for it, and whether that is what the seal covers. No signature is
// checked here.
#pragma once

#include "schema/log/format/arena.hpp"
#include "schema/log/format/block.hpp"
#include "schema/source/row_span.hpp"
#include "schema/source/stored.hpp"

namespace ratchetlog {

// Keeps alive the text of records that were read.
struct RecordStorage {
  Arena arena;
  std::vector<std::unique_ptr<std::uint8_t[]>> blocks;
  std::shared_ptr<const void> chunk;
};

struct SealedBatch {
  SealRow row;
  std::vector<RecordRow> records;     // By rising seq, and all within the batch. Redacted ones are absent.
  std::vector<Redaction> redactions;  // Likewise.
  std::vector<RowSpan> unreadable;    // Where the file is damaged.
  RecordStorage storage;

  RowSpan seqs() const { return {row.seal.first_seq, row.seal.end_seq() - 1}; }

  // One for each record, from the seed or as stored; zeros if there is neither.
  Buffer salts() const;

  // Whether it has a seed, or else redactions and the salts of just the other records.
  [[nodiscard]] bool has_proper_salts() const;

  // Whether it has a frontier just if its seal says so, and that gives the signed root.
  [[nodiscard]] bool has_proper_frontier() const;

  // The leaf hash of each record; for a redacted one, what its order says; zeros for any other.
  std::vector<Digest> hash_records() const;

  // The batch's part of the tree, if the seal signs these leaves.
  std::optional<merkle::Range> range_if_signed(std::span<const Digest> leaves) const;

  // The leaves, if every record is here or redacted, and as the seal says. None for a closing seal.
  std::optional<std::vector<Digest>> leaves_if_whole() const;

  // The leaves that the seal signs: as stored, whatever became of the records, or else from whole records.
  std::optional<std::vector<Digest>> signed_leaves() const;
};

}  // namespace ratchetlog
