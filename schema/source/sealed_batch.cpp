#include "schema/source/sealed_batch.hpp"

#include "schema/log/format/leaf.hpp"

namespace ratchetlog {

Buffer SealedBatch::salts() const {
  const auto count = static_cast<std::size_t>(row.seal.count);
  if (row.attachments.seed) return LeafHasher::salts_of(*row.attachments.seed, count);
  Buffer salts = row.attachments.salts;
  salts.resize(count * LeafHasher::kSaltSize);
  return salts;
}

bool SealedBatch::has_proper_salts() const {
  const SealAttachments& kept = row.attachments;
  if (redactions.empty()) return kept.seed.has_value() != row.seal.closes() && kept.salts.empty();
  const auto has_no_salt = [&](const Redaction& order) {
    const auto index = static_cast<std::size_t>(order.seq - row.seal.first_seq);
    const Bytes salt = Bytes(kept.salts).subspan(index * LeafHasher::kSaltSize, LeafHasher::kSaltSize);
    return std::ranges::all_of(salt, std::logical_not());
  };
  return !kept.seed &&
         kept.salts.size() == static_cast<std::size_t>(row.seal.count) * LeafHasher::kSaltSize &&
         std::ranges::all_of(redactions, has_no_salt);
}

bool SealedBatch::has_proper_frontier() const {
  const Buffer& nodes = row.attachments.frontier;
  if (!row.seal.keeps_frontier) return nodes.empty();
  const auto frontier = merkle::Range::frontier(static_cast<std::uint64_t>(row.seal.end_seq()), nodes);
  return frontier && frontier->root() == row.seal.root;
}

std::vector<Digest> SealedBatch::hash_records() const {
  const std::int64_t first = row.seal.first_seq;
  std::vector<Digest> leaves(static_cast<std::size_t>(row.seal.count));
  for (const Redaction& order : redactions) leaves[static_cast<std::size_t>(order.seq - first)] = order.leaf;
  LeafHasher hasher(salts(), first);
  for (const RecordRow& each : records) {
    Digest& leaf = leaves[static_cast<std::size_t>(each.seq - first)];
    leaf = {};
    if (each.sound) hasher.add(each.seq, each.record, leaf);
  }
  hasher.finish();
  return leaves;
}

std::optional<merkle::Range> SealedBatch::range_if_signed(std::span<const Digest> leaves) const {
  if (std::ssize(leaves) != row.seal.count) return std::nullopt;
  auto range = merkle::Range::of_leaves(static_cast<std::uint64_t>(row.seal.first_seq), leaves);
  return batch_digest(range) == row.seal.batch ? std::optional(std::move(range)) : std::nullopt;
}

std::optional<std::vector<Digest>> SealedBatch::leaves_if_whole() const {
  if (!row.sound || !row.attachments.sound || !unreadable.empty() || !has_proper_salts() ||
      std::ssize(records) + std::ssize(redactions) != row.seal.count) {
    return std::nullopt;
  }
  std::vector<Digest> leaves = hash_records();
  if (!row.seal.closes() && !range_if_signed(leaves)) return std::nullopt;
  return leaves;
}

std::optional<std::vector<Digest>> SealedBatch::signed_leaves() const {
  auto stored = merkle::split_digests(row.attachments.leaves);
  return row.sound && stored && range_if_signed(*stored) ? stored : leaves_if_whole();
}

}  // namespace ratchetlog
