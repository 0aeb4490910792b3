// Checks a store's records against the seals, and accounts for every row that it holds.
#pragma once

#include "verifier/rules/pinned_store.hpp"

namespace ratchetlog {

// Is called for each record in order. `vouched` means that the seal covers exactly this content. A redacted
// record comes with its order, and an empty row.
using RowVisitor = std::function<void(const RecordRow& row, bool vouched, const Redaction* order)>;

// Requires an authentic seal that has records, and the keys of those who may redact them.
// Reports the batch's altered and missing records. Returns its part of the tree, if that can be rebuilt.
std::optional<merkle::Range> check_batch(PinnedStore& pinned, const SealedBatch& batch,
                                         std::span<const Digest> officers, const RowVisitor& visit);

// Reports the rows in `seqs` as inserted, except in `explained`, which has its own finding.
void check_unsealed_rows(PinnedStore& pinned, RowSpan seqs, std::optional<RowSpan> explained,
                         const RowVisitor& visit);

}  // namespace ratchetlog
