// Checks a mirror's store with the verifier's own rules, so that the mirror's alarms agree with `ratchetlog
// fleet`.
#pragma once

#include <filesystem>
#include <set>

#include "schema/log/chain/key_succession.hpp"
#include "schema/source/row_span.hpp"

namespace ratchetlog::mirror {

// The first thing that is wrong with a store, if anything. All text is safe to print.
struct StoreVerdict {
  std::optional<RowSpan> missing_seals;  // Shipping them again would mend it.
  std::string unreached_key;             // Says that the store ends before a key of the folder.
  std::string tampering;                 // Any other finding.
  std::optional<RowSpan> pruned_unseen;  // Records that the host pruned before they came; the newest such.
  std::int64_t end = 0;                  // The seals from this one on have not been checked.
};

// Checks what was added since the last call, which the file `note` remembers. No connection of this process
// may have the store open. Throws Error.
StoreVerdict check_store(const std::filesystem::path& store, const std::filesystem::path& note,
                         std::vector<LogKeyPtr> keys, const std::set<Digest>& accepted,
                         const sign::Registry& registry, Micros now, std::size_t jobs);

}  // namespace ratchetlog::mirror
