// The two ways in which records leave a store honestly.
#pragma once

#include "schema/store/writer.hpp"

namespace ratchetlog {

// Where a prune ends. It must come from an authentic closing seal, as the rows before that may be damaged.
struct PruneLimit {
  std::int64_t seal;
  std::int64_t end_seq;
};

// Removes the oldest batches, a few in one transaction, up to the limit.
// Requires a durable seal that announces this. False if there was none left.
// What is removed is zeroed by way of the WAL, so it stops at the batch that brings that to `enough_bytes`.
[[nodiscard]] bool prune_some(StoreWriter& store, PruneLimit limit, std::uint64_t enough_bytes = UINT64_MAX);

// Removes the ordinary seals among these, which prune_some() misses if their records were gone.
void remove_ordinary_seals(StoreWriter& store, RowSpan numbers);

// Puts the order in the record's place. False if that had been done already. Throws Error, and changes
// nothing, unless `key` pins the officer who signed it, for this very record. `before_erasing` runs once that
// is known, and may throw to refuse.
bool redact(StoreWriter& store, const Redaction& order, const PublicKeyFile& key,
            const std::function<void()>& before_erasing = {});

// Clears what is left of a redacted record in the WAL and in pages' slack. False if a reader is in the way.
[[nodiscard]] bool clear_traces(StoreWriter& store, std::int64_t seq);

}  // namespace ratchetlog
