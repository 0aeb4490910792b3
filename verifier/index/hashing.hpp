// The quick hash behind an index's checksums and tables. It shows damage, and is no defence against forgery.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdint>
#include <string_view>

namespace ratchetlog::indexing {

inline std::uint64_t quick_hash(std::string_view text, std::uint64_t seed = 0) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

}  // namespace ratchetlog::indexing
