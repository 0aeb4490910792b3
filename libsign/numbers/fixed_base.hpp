#pragma once

#include "libsign/numbers/modulus.hpp"

namespace ratchetlog::sign {

// Powers of one base by Lim and Lee's comb, from a table that costs about one ordinary exponentiation to
// make. The table is in ordinary memory and is not wiped, so the base must not be a secret that expires.
class FixedBase {
 public:
  // The modulus must outlive this, and have a multiple of 256 bits.
  FixedBase(const Modulus& modulus, const Number& base);

  // The exponent may be secret, and has at most the modulus's bits. Neither the operations nor the addresses
  // that they read depend on it.
  Number power(const Number& exponent) const;

 private:
  // One of a block's entries, by reading them all. `room` has a byte more than the modulus.
  void select(std::size_t block, unsigned index, std::span<std::uint8_t> room, Number& entry) const;

  const Modulus& modulus_;
  std::size_t size_;
  std::size_t columns_;
  Buffer table_;  // Little-endian numbers in Montgomery form.
};

}  // namespace ratchetlog::sign
