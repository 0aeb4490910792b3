// In a quiet log a block has hundreds of seals, and their signatures would cost far more than its records.
// *Sifting* reads such a block without them. If its seals link up to the one that the index knows, then its
// records are those that were checked, and only the batches with a match need their signatures now.
#pragma once

#include <set>

#include "verifier/index/coverage.hpp"

namespace ratchetlog::indexing {

// For each block that is unchanged, the numbers of the seals whose batches have a match.
using SiftedBlocks = std::map<const Block*, std::set<std::int64_t>>;

bool is_worth_sifting(const Block& block, std::int64_t most_matches);

// Give the blocks in order.
SiftedBlocks sift(const std::vector<const Block*>& blocks, Verification& verification,
                  const RecordPredicate& may_be_wanted);

void skip_all_but(EarlierCheck& check, RowSpan seals, const std::set<std::int64_t>& kept);

}  // namespace ratchetlog::indexing
