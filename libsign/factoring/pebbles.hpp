// The secrets of the Itkis-Reyzin scheme. V[a,b] is a random unit raised to the exponent of every period
// outside a...b. Raising it to e_a or e_b narrows the interval; nobody can widen it.
// Period j signs with V[j,j].
#pragma once

#include <functional>
#include <vector>

#include "ratchetlog/sign/secret.hpp"

namespace ratchetlog::sign {

struct Interval {
  std::int64_t first;
  std::int64_t last;  // Inclusive.

  bool operator==(const Interval&) const = default;
};

struct Pebble {
  Interval held;
  Interval target;
  Secret value;  // V[held]. Empty while a schedule is only being planned.
};

using Pebbles = std::vector<Pebble>;

// Raises a pebble's value to the exponent of one period.
using Raise = std::function<void(Secret& value, std::int64_t period)>;

// How to get from one period's pebbles to the next's.
struct Schedule {
  // The intervals at period 0, without values.
  Pebbles (*plan)(std::int64_t periods);
  void (*enter)(Pebbles& pebbles, std::int64_t period, const Raise& raise);
};

// V[j,j] and V[j+1,T-1]. An update takes up to T exponentiations.
extern const Schedule kTwoSecrets;

// For T = 2^d: at most d + 1 pebbles, and d exponentiations an update.
extern const Schedule kPebbling;

}  // namespace ratchetlog::sign
