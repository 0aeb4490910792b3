// Copies sealed batches into a store that has no key and no proof of its end: an export, an archive or a
// mirror. It checks no signature, and not that one seal follows another.
#pragma once

#include "schema/store/writer.hpp"

namespace ratchetlog {

// Call both inside store.transact().

// Before the first batch that a key signs, with lineage_of() its period; and when a seal names a successor.
void append_keys(StoreWriter& store, std::span<const KeyRow> keys);

// In any order; throws if the store has that seal or its records. False, with nothing written, unless the
// batch is whole and its frontier fits its seal. `batch.row.shared` only saves space, so anyone may choose
// it.
// `packed`, if given, are the blocks that all its records were unpacked from, which saves packing them again.
[[nodiscard]] bool append_batch(StoreWriter& store, const SealedBatch& batch,
                                std::span<const Block> packed = {});

}  // namespace ratchetlog
