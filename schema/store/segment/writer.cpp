#include "schema/store/segment/writer.hpp"

#include <bit>

#include "schema/base/error.hpp"

namespace ratchetlog {
namespace {

// Larger chunks compress a little better, but proving one record has to unpack a whole one. A frame
// really holds at most twice the estimate.
constexpr std::size_t kChunkEstimate = 3 << 20;
static_assert(2 * kChunkEstimate <= segment::kMaxSharedFrame);

// A check reads a segment's first and last chunk of seals on one thread, before it does anything else.
constexpr std::size_t kSealsInWrittenChunk = 1024;
static_assert(kSealsInWrittenChunk <= segment::kMaxSealsInChunk);

// Leaving out a batch's digest and root saves 64 bytes, and has a reader hash the batch twice.
constexpr std::size_t kSmallBatch = 16;

std::size_t estimate_of(const SealedBatch& batch, Bytes attestations) {
  constexpr std::size_t kFixedParts = 320;
  const SealRow& row = batch.row;
  std::size_t size = kFixedParts + row.signature.size() + row.seal.extensions.encode().size() +
                     sizeof(Digest) * static_cast<std::size_t>(
                                          std::popcount(static_cast<std::uint64_t>(row.seal.first_seq))) +
                     row.attachments.frontier.size() + row.attachments.salts.size() + attestations.size();
  for (const Redaction& order : batch.redactions) size += 64 + order.reason.size() + order.signature.size();
  for (const RecordRow& each : batch.records) size += segment::RecordFrameWriter::estimate(each.record);
  return size;
}

}  // namespace

SegmentWriter::SegmentWriter(Sink sink, int level) : sink_(std::move(sink)), level_(level) {
  sink_(bytes_of(segment::kTitle));
}

void SegmentWriter::add_key(const KeyRow& key) {
  const std::int64_t period = key.file.first_period();
  if (!keys_.contains(period)) keys_.emplace(period, KnownKey{key, key.file.log(), key.file.identity()});
}

void SegmentWriter::require_order(std::int64_t seal, std::int64_t first_seq) const {
  if (seal <= last_seal_ || first_seq < end_seq_)
    throw Error("seal {} uses numbers that come before seal {}'s, so one segment cannot hold both", seal,
                last_seal_);
}

bool SegmentWriter::add_batch(const SealedBatch& batch, Bytes attestations) {
  const Seal& seal = batch.row.seal;
  const std::optional<std::vector<Digest>> leaves = batch.leaves_if_whole();
  if (!leaves || !batch.has_proper_frontier()) return false;
  require_order(seal.number, seal.first_seq);

  const auto next_key = keys_.upper_bound(seal.period);
  const KnownKey* key = next_key != keys_.begin() ? &std::prev(next_key)->second : nullptr;
  const std::size_t estimate = estimate_of(batch, attestations);
  if (chunk_estimate_ + estimate > kChunkEstimate || seals_.seals.size() == kSealsInWrittenChunk ||
      seals_.records + batch.records.size() > Seal::kMaxCount ||
      (key != nullptr && key->identity != seals_.key)) {
    write_chunk();
  }
  if (key != nullptr) {
    seals_.log = key->log;
    seals_.key = key->identity;
  }

  segment::ChunkSeal stored{batch.row, batch.redactions, to_buffer(attestations), seals_.records,
                            grow_tree(batch, *leaves, attestations)};
  stored.row.attachments.leaves = Buffer();
  stored.row.shared = std::min(stored.row.shared.value_or(0), stored.row.signature.size());
  seals_.seals.push_back(std::move(stored));
  for (const RecordRow& each : batch.records) records_.add(each.record);
  seals_.records += batch.records.size();
  chunk_estimate_ += estimate;
  last_seal_ = seal.number;
  end_seq_ = seal.end_seq();
  return true;
}

// Returns the tree before the batch, if that and the leaves give the signed root.
std::optional<merkle::Range> SegmentWriter::grow_tree(const SealedBatch& batch,
                                                      std::span<const Digest> leaves, Bytes attestations) {
  const Seal& seal = batch.row.seal;
  const auto first = static_cast<std::uint64_t>(seal.first_seq);
  if (!tree_ || tree_->end() != first)
    tree_ = merkle::Range::frontier(first, first == 0 ? Bytes() : attestations);
  std::optional<merkle::Range> before = tree_;
  if (tree_) tree_->append(merkle::Range::of_leaves(first, leaves));
  if (tree_ && tree_->root() == seal.root) return before;
  tree_ = merkle::Range::frontier(static_cast<std::uint64_t>(seal.end_seq()), batch.row.attachments.frontier);
  return std::nullopt;
}

void SegmentWriter::write_chunk() {
  if (seals_.seals.empty()) return;
  if (seals_.records > kSmallBatch * seals_.seals.size()) {
    for (segment::ChunkSeal& each : seals_.seals) each.tree_before.reset();
  }
  const Buffer content = seals_.encode();
  const Buffer seals = segment::pack_frame(std::array{Bytes(content)}, level_);
  const Buffer records = records_.pack(level_);
  sink_(seals);
  sink_(records);
  chunks_.push_back({seals_.extent(), seals.size(), records.size()});
  seals_ = {};
  records_ = {};
  chunk_estimate_ = 0;
}

void SegmentWriter::add_stored_chunk(const segment::ChunkEntry& entry, Bytes stored) {
  const segment::ChunkExtent& extent = entry.extent;
  require_order(extent.seals.first, extent.records ? extent.records->first : extent.end_seq);
  write_chunk();
  sink_(stored);
  chunks_.push_back(entry);
  last_seal_ = extent.seals.last;
  end_seq_ = extent.end_seq;
}

void SegmentWriter::finish() {
  write_chunk();
  segment::Index index{.chunks = std::move(chunks_)};
  for (auto& each : keys_) index.keys.push_back(std::move(each.second.row));
  const Buffer content = index.encode();
  const Buffer stored = segment::pack_frame(std::array{Bytes(content)}, level_);
  sink_(stored);
  sink_(ByteWriter().integer(static_cast<std::uint32_t>(stored.size())).view());
}

}  // namespace ratchetlog
