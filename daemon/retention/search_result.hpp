// Turns what `ratchetlog show --output json` printed into proofs, so that an officer can order all of it
// redacted. The result only names the records: what the officer sees and signs comes from the proofs.
#pragma once

#include <map>

#include "schema/proof/proof.hpp"

namespace ratchetlog {

struct SearchResult {
  std::map<std::int64_t, Buffer> messages;  // Each record's bytes, by its number.
  std::int64_t events = 0;                  // These two cannot be redacted.
  std::int64_t redacted = 0;

  // Takes the text as people save it. Throws Error.
  static SearchResult parse(std::string_view saved);
};

// Calls `take` once for each message, with a proof that holds under `keys`. Throws Error if the stores cannot
// prove one, or have other bytes under its number.
void prove_search_result(SearchResult result, std::span<const std::filesystem::path> stores,
                         const std::vector<LogKeyPtr>& keys, const sign::Registry& registry,
                         const std::function<void(const Proof&, const CheckedProof&)>& take);

}  // namespace ratchetlog
