// Stores can overlap, so one seal number can have several copies. The checks judge them together.
#pragma once

#include "verifier/rules/intact_batch.hpp"
#include "verifier/rules/pinned_store.hpp"

namespace ratchetlog {

// What was worked out about a copy before its turn came.
struct Precheck {
  LogKeyPtr key;                             // With which the signature was checked, if it was.
  std::optional<Digest> hash;                // If that key signed it.
  std::optional<StepPublicKey> step_signer;  // A step key that is known to have signed it.
  std::optional<IntactBatch> batch;
};

struct SealCopy {
  PinnedStore* pinned;
  SealRow row;
  std::optional<Digest> hash;  // Only if the copy is authentic.
  Precheck precheck;
};

// Every store's copy of one seal number.
struct SealGroup {
  std::int64_t number = 0;
  std::vector<SealCopy> copies;  // An authentic one comes first, if there is one.
  LogKeyPtr key;                 // That signed it.
  std::optional<std::string> bad_successor;

  bool authentic() const { return copies.front().hash.has_value(); }
  const Seal& seal() const { return copies.front().row.seal; }
  const Digest& hash() const { return *copies.front().hash; }
};

}  // namespace ratchetlog
