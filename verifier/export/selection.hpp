// Which seals an export of a range takes. Only authentic seals have a say, or whoever changed a seal's times
// could keep its batch out of the copy.
#pragma once

#include "verifier/rules/verify.hpp"

namespace ratchetlog {

struct ExportSelection {
  RowSpan seals;
  RowSpan seqs;
  std::int64_t unbroken_from = 0;  // Seals before this one may be absent, as pruned.
  std::vector<Hole> holes;         // In the range that was asked for.
};

// `stored` spans the seal numbers that the stores claim to hold, and `pruned_before` is their newest prune.
// Throws DamagedSlice if the range may hold something that no authentic seal covers, and Error if it holds
// nothing.
ExportSelection select_seals(Request request, const Scope& range, RowSpan stored, std::int64_t pruned_before,
                             const sign::Registry& registry);

}  // namespace ratchetlog
