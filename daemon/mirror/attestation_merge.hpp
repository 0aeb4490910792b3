// Which attestations a mirror adds to those that it has for a seal. It knows no witness's key and no
// authority's root, so it cannot tell a good one from a bad one. It therefore never drops or replaces a line,
// and keeps only so many.
#pragma once

#include "schema/log/attest/checkpoint.hpp"

namespace ratchetlog::mirror {

inline constexpr std::size_t kMaxAttestationBytes = 64 << 10;  // For one seal.

struct MergedAttestations {
  std::string lines;
  bool has_refused = false;  // Something offered was malformed, of another checkpoint, or had no room.
};

// `kept`, and then each offered line that is the first cosignature of its witness, or a new time stamp of
// this checkpoint.
MergedAttestations merge_attestations(std::string_view kept, std::string_view offered,
                                      const Checkpoint& checkpoint);

}  // namespace ratchetlog::mirror
