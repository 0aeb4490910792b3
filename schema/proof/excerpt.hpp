// What proofs and bundles take out of a stored batch, so that a record can be checked without its log.
#pragma once

#include "schema/log/format/leaf.hpp"
#include "schema/source/log_queries.hpp"

namespace ratchetlog {

// With its log and its key, which a store leaves out. Requires the lineage_of() its period.
inline Seal named_seal(Seal seal, const std::vector<KeyRow>& lineage) {
  seal.log = lineage.back().file.log();
  seal.key = lineage.back().file.identity();
  return seal;
}

// The batch's signed leaves must outlive this, and all numbers must lie within the batch.
class BatchExcerpts {
 public:
  BatchExcerpts(const SealedBatch& batch, std::span<const Digest> leaves)
      : first_(batch.row.seal.first_seq), salts_(batch.salts()), leaves_(leaves) {}

  Buffer salt_of(std::int64_t seq) const {
    return to_buffer(Bytes(salts_).subspan(place_of(seq) * LeafHasher::kSaltSize, LeafHasher::kSaltSize));
  }

  // The nodes that cover the records [begin, end).
  Buffer nodes_of(std::int64_t begin, std::int64_t end) const {
    const auto leaves = leaves_.first(place_of(end)).subspan(place_of(begin));
    return to_buffer(merkle::Range::of_leaves(static_cast<std::uint64_t>(begin), leaves).nodes());
  }

 private:
  std::size_t place_of(std::int64_t seq) const { return static_cast<std::size_t>(seq - first_); }

  std::int64_t first_;
  Buffer salts_;
  std::span<const Digest> leaves_;
};

}  // namespace ratchetlog
