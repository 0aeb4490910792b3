// Which blocks of an index still describe the stores at hand. Those may have been pruned, redacted, rolled
// back or replaced since, or may be other copies than the ones that were indexed.
#pragma once

#include "verifier/index/folder.hpp"
#include "verifier/rules/verify.hpp"

namespace ratchetlog::indexing {

struct PlacedBlock {
  const Block* block;
  std::size_t part;   // Among LogIndex::parts.
  std::size_t place;  // In that part.
};

// Losses matter to counts, to updates, and to searches that would match a redacted record.
enum class Losses { kIgnored, kNoticed };

struct Coverage {
  std::vector<PlacedBlock> blocks;     // In order, and without overlaps.
  std::vector<PlacedBlock> beyond;     // They lie past the end of these stores.
  std::int64_t records_in_stores = 0;  // From the first to the last of each, counted once.

  // If the stores cannot be the log that was indexed. No block counts then.
  std::optional<Finding> conflict;
};

// It takes the stores at their word. The walk that follows checks each seal that it relies on.
Coverage find_coverage(const LogIndex& index, Verification& verification, Losses losses);

// Joins the blocks into as few stretches as it can. Give them in order.
void skip_block(EarlierCheck& check, const Block& block);
void skip_seals(EarlierCheck& check, RowSpan seals);

}  // namespace ratchetlog::indexing
