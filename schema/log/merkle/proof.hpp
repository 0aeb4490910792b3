// The check of an RFC 6962 consistency proof, which lists its hashes from the leaves upwards.
#pragma once

#include <span>

#include "schema/base/bytes.hpp"

namespace ratchetlog::merkle {

struct TreeHead {
  std::uint64_t size;
  Digest root;
};

// That `newer` only adds leaves to `older`. An empty `older` proves nothing, and is refused.
[[nodiscard]] bool proves_consistency(const TreeHead& older, const TreeHead& newer,
                                      std::span<const Digest> proof);

}  // namespace ratchetlog::merkle
