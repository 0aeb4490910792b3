// What an earlier check of the same log lets a walk leave out, and what the walk must then find unchanged.
// A search index supplies it. It can spare a walk work, but cannot make it vouch for a record.
#pragma once

#include <map>
#include <vector>

#include "schema/log/format/seal.hpp"
#include "schema/source/row_span.hpp"

namespace ratchetlog {

// Names a seal, and through its link all that came before it, without the need for its key.
using SealFingerprint = std::array<std::uint8_t, 16>;

inline SealFingerprint fingerprint_of(Seal seal) {
  seal.log = seal.key = {};
  SealFingerprint fingerprint;
  std::copy_n(seal.hash().begin(), fingerprint.size(), fingerprint.begin());
  return fingerprint;
}

struct EarlierCheck {
  // Seals in which that check found nothing wrong, and whose batches are not wanted. A walk sees the first
  // and the last, so it checks the links that lead in and out.
  struct Stretch {
    RowSpan seals;
    bool is_pruned = false;  // Only closing seals are left of it.
  };

  std::vector<Stretch> skipped;                          // In order.
  std::map<std::int64_t, SealFingerprint> fingerprints;  // By seal number.

  const Stretch* skipped_around(std::int64_t seal) const {
    const auto found =
        std::ranges::lower_bound(skipped, seal, {}, [](const Stretch& each) { return each.seals.last; });
    return found != skipped.end() && found->seals.contains(seal) ? &*found : nullptr;
  }

  bool contradicts(const Seal& seal) const {
    const auto found = fingerprints.find(seal.number);
    return found != fingerprints.end() && found->second != fingerprint_of(seal);
  }
};

}  // namespace ratchetlog
