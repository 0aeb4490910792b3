#include "verifier/rules/intact_batch.hpp"

#include "schema/log/format/leaf.hpp"

namespace ratchetlog {
namespace {

std::size_t memory_of(const IntactBatch& batch) {
  return batch.arena.allocated() + batch.wanted.capacity() * sizeof(RecordRow);
}

}  // namespace

std::optional<IntactBatch> read_if_intact(LogQueries& store, const SealRow& row,
                                          const RecordSelection& selection, MemoryBudget& budget) {
  const Seal& seal = row.seal;
  const SealAttachments& beside = row.attachments;
  const RowSpan seqs{seal.first_seq, seal.end_seq() - 1};
  if (!beside.seed || !beside.salts.empty()) return std::nullopt;

  IntactBatch batch;
  std::vector<Digest> leaves(static_cast<std::size_t>(seal.count));
  LeafHasher hasher(*beside.seed, seal.first_seq, leaves.size());
  if (selection.wants_entries && !selection.predicate) batch.wanted.reserve(leaves.size());
  std::size_t passing = 0;
  const auto may_hold = [&](std::size_t bytes) {
    passing = bytes;
    return budget.admits(passing + memory_of(batch));
  };
  const auto take = [&](std::int64_t seq, const Record& record) {
    hasher.add(seq, record, leaves[static_cast<std::size_t>(seq - seal.first_seq)]);
    if (!selection.scope.has(seq, record.received_at)) return true;
    batch.tallies[record.received_at < selection.break_in ? 0 : 1].add(seq, record.received_at);
    if (!selection.wants_entries || (selection.predicate && !selection.predicate(record))) return true;
    batch.wanted.push_back({seq, batch.arena.keep(record), true});
    return may_hold(passing);
  };
  if (!store.stream_whole_batch(seqs, may_hold, take)) return std::nullopt;
  hasher.finish();

  batch.range = merkle::Range::of_leaves(static_cast<std::uint64_t>(seal.first_seq), leaves);
  const Bytes expected = store.layout() == Layout::kRows ? merkle::concatenated(leaves) : Bytes();
  if (batch_digest(batch.range) != seal.batch || !std::ranges::equal(store.stored_leaves(row), expected))
    return std::nullopt;
  budget.kept += memory_of(batch);
  return batch;
}

}  // namespace ratchetlog
