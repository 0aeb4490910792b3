// Tests of sixteen bytes at once, in the compiler's vector types, which suit any processor.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace ratchetlog {

// Comparing these gives LaneFlags: all ones in each lane where the comparison holds.
using ByteLanes = std::uint8_t __attribute__((vector_size(16)));
using LaneFlags = decltype(ByteLanes() == ByteLanes());

inline ByteLanes lanes_at(const char* place) {
  ByteLanes lanes;
  std::memcpy(&lanes, place, sizeof lanes);
  return lanes;
}

inline LaneFlags lanes_between(ByteLanes lanes, std::uint8_t first, std::uint8_t last) {
  return lanes - first <= static_cast<std::uint8_t>(last - first);
}

inline bool is_any_set(LaneFlags flags) {
  const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(flags);
  return (halves[0] | halves[1]) != 0;
}

// A bit for each lane, with the first lane's lowest.
inline std::uint64_t bits_of(LaneFlags flags) {
  constexpr ByteLanes kWeights{1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
  constexpr std::uint64_t kSumOfBytes = 0x0101010101010101;  // A product has that sum in its top byte.
  const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(std::bit_cast<ByteLanes>(flags) & kWeights);
  return halves[0] * kSumOfBytes >> 56 | halves[1] * kSumOfBytes >> 56 << 8;
}

}  // namespace ratchetlog
