// Stores a number as its difference from an earlier one, in zigzag form.
#pragma once

#include "schema/base/micros.hpp"

namespace ratchetlog {

// Small steps either way become small numbers. The arithmetic wraps, so every time has a step to it.
inline std::uint64_t step_between(Micros from, Micros to) {
  const std::uint64_t step = static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from);
  return step << 1 ^ (0 - (step >> 63));
}

inline Micros take_step(Micros from, std::uint64_t step) {
  return static_cast<Micros>(static_cast<std::uint64_t>(from) + (step >> 1 ^ (0 - (step & 1))));
}

}  // namespace ratchetlog
