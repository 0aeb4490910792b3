// Works out, at a start, where the log left off and whether a crash explains the state that it is in.
// Writes nothing.
#pragma once

#include "daemon/seal/chain_head.hpp"
#include "daemon/seal/key_files.hpp"
#include "daemon/seal/step_file.hpp"
#include "daemon/seal/tail_file.hpp"

namespace ratchetlog {

struct Resumption {
  // One period behind `head` if a crash came between a closing seal and the key's update.
  Signer signer;
  ChainHead head;
  std::optional<Seal> last_seal;             // The newest authentic one.
  std::optional<std::string> discontinuity;  // What no crash explains; it finishes "the daemon found that".
  std::optional<Signer> next_signer;         // The next period's, once it is known.
};

// Also recovers `tail`. Throws UnusableKey if the key must not sign, and Error if the store is another log's.
Resumption resume(const Folder& folder, Signer signer, KeyFiles& key_files, TailFile& tail,
                  StoreQueries& store, const sign::Registry& registry);

// Recovers the step key in force, or else has a new chain of them begin. A key that is gone is a
// discontinuity.
void resume_step_keys(Resumption& state, StepFile& steps, StoreQueries& store);

// The newest seal that can be read, even if the store is damaged after it.
std::optional<SealRow> newest_readable_seal(StoreQueries& store, std::int64_t at_most = RowSpan().last);

// Throws Error for a number so large that only tampering explains it, and the log cannot go on from it.
std::int64_t number_after(std::int64_t number, const Folder& folder);

}  // namespace ratchetlog
