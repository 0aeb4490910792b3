// A *block* is a run of seals that were checked together and found sound. It is what an index can name: a
// search reads or skips a block whole. docs/specification/index.md has the terms and the bytes.
#pragma once

#include "verifier/rules/earlier_check.hpp"
#include "verifier/rules/findings.hpp"

namespace ratchetlog::indexing {

struct Block {
  RowSpan seals;
  std::int64_t first_seq = 0;
  std::int64_t end_seq = 0;

  // Only its closing seals were there, and none of its records. Otherwise all its seals and records were.
  bool is_pruned = false;

  std::int64_t period = 0;  // Of its first batch; if it is pruned, of its last seal.
  std::int64_t batch_count = 0;
  RowSpan batches{0, 0};         // The numbers of the first and the last seal that have records.
  RowSpan times{0, 0};           // Of receipt.
  std::uint64_t redactions = 0;  // The sum of redaction_mark() over the records that were redacted.
  Micros checked_at = 0;
  SealFingerprint fingerprint{};  // Of its last seal.

  std::int64_t records() const { return is_pruned ? 0 : end_seq - first_seq; }
  RowSpan seqs() const { return {first_seq, end_seq - 1}; }
  bool operator==(const Block&) const = default;
};

inline bool concerns(const Finding& finding, const Block& block) {
  return (finding.seals && finding.seals->overlaps(block.seals)) ||
         (finding.records && finding.records->overlaps(block.seqs()));
}

// Sums of these tell sets of record numbers apart.
std::uint64_t redaction_mark(std::int64_t seq);

}  // namespace ratchetlog::indexing
