// Takes the oldest part out of a mirror's store, once segments hold it. Unlike a prune it takes closing seals
// too, and leaves what an export of the rest would be. All calls throw Error.
#pragma once

#include "schema/store/writer.hpp"

namespace ratchetlog {

// Seals, attestations and redactions are only ever added, so these tell whether a stretch has changed.
struct StretchCounts {
  std::int64_t seals = 0;
  std::int64_t attestation_bytes = 0;
  std::int64_t redactions = 0;

  bool operator==(const StretchCounts&) const = default;
};

StretchCounts count_stretch(Database& store, RowSpan seals, RowSpan seqs);

// Removes all before `first`, which is one of the store's seals, in one transaction. Add nothing through this
// StoreWriter afterwards: it remembers key paths that may be gone.
void remove_front(StoreWriter& store, const Seal& first);

// Gives the file's free pages back, if they are most of it and the rest is quick to copy.
void shrink_if_mostly_empty(StoreWriter& store);

}  // namespace ratchetlog
