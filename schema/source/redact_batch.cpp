#include "schema/source/redact_batch.hpp"

#include "schema/base/error.hpp"
#include "schema/log/format/leaf.hpp"

namespace ratchetlog {

void require_genuine_order(const Redaction& order, const PublicKeyFile& key) {
  if (!key.policy.officer) {
    throw Error(
        "the public key pins no officer, so nothing can be redacted; 'rekey --fresh --officer-key' pins one");
  }
  if (!order.is_signed_by(*key.policy.officer, key.log())) {
    throw Error("the order is for another log, or not from the officer whom the public key pins");
  }
}

bool redact_in_batch(SealedBatch& batch, const Redaction& order) {
  const Seal& seal = batch.row.seal;
  if (seal.kind != SealKind::kMessages)
    throw Error("record {} is the daemon's own event, which cannot be redacted", order.seq);
  if (std::ranges::count(batch.redactions, order.seq, &Redaction::seq) > 0) return false;
  const auto leaves = batch.leaves_if_whole();
  if (!leaves)
    throw Error("the batch of record {} is not as it was sealed; run 'ratchetlog verify'", order.seq);
  const auto index = static_cast<std::size_t>(order.seq - seal.first_seq);
  if ((*leaves)[index] != order.leaf) throw Error("record {} is not the one that the officer saw", order.seq);

  // The seed would give this record's salt, and so let its content be guessed from its leaf hash.
  SealAttachments& beside = batch.row.attachments;
  beside.salts = batch.salts();
  beside.seed.reset();
  std::fill_n(&beside.salts[index * LeafHasher::kSaltSize], LeafHasher::kSaltSize, 0);
  std::erase_if(batch.records, [&](const RecordRow& row) { return row.seq == order.seq; });
  batch.redactions.insert(std::ranges::upper_bound(batch.redactions, order.seq, {}, &Redaction::seq), order);
  return true;
}

}  // namespace ratchetlog
