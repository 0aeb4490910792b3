#include "schema/store/slice/slice_writer.hpp"

namespace ratchetlog {

void append_keys(StoreWriter& store, std::span<const KeyRow> keys) {
  for (const KeyRow& key : keys) store.add_key(key.file, key.handover);
}

bool append_batch(StoreWriter& store, const SealedBatch& batch, std::span<const Block> packed) {
  const std::optional<std::vector<Digest>> leaves = batch.leaves_if_whole();
  if (!leaves || !batch.has_proper_frontier()) return false;

  const SealAttachments& kept = batch.row.attachments;
  const Bytes leaf_bytes = merkle::concatenated(*leaves);
  store.add_seal(batch.row.seal, batch.row.signature, batch.row.shared.value_or(0),
                 {kept.frontier, kept.seed, kept.salts, {leaf_bytes.begin(), leaf_bytes.end()}});
  if (packed.empty() || store.queries().layout() != Layout::kPacked) {
    store.add_records(batch.records);
  } else {
    store.add_blocks(batch.row.seal.first_seq, packed, {});
  }
  for (const Redaction& order : batch.redactions) store.add_redaction(order);
  return true;
}

}  // namespace ratchetlog
