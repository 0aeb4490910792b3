// How a stretch of leaves falls into perfect subtrees of the whole tree.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace ratchetlog::merkle {

// The largest perfect subtree that starts at `begin` and stays inside [begin, end).
inline std::uint64_t first_subtree_size(std::uint64_t begin, std::uint64_t end) {
  const std::uint64_t fits = std::bit_floor(end - begin);
  return begin == 0 ? fits : std::min(fits, std::uint64_t{1} << std::countr_zero(begin));
}

}  // namespace ratchetlog::merkle
