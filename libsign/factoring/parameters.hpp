// What the factoring-based schemes share. All are Fiat-Shamir signatures modulo N = pq: the signer commits
// to Y, hashes it into a challenge c, and answers with Z. A signature ends in Z || c.
#pragma once

#include "libsign/core/hash.hpp"
#include "libsign/numbers/modulus.hpp"
#include "libsign/registry/arguments.hpp"

namespace ratchetlog::sign {

// NAME(D[,K[,L]]), or without a greatest depth NAME([K[,L]]).
struct FactoringParameters {
  explicit FactoringParameters(Arguments& arguments, unsigned max_depth = 0);

  std::uint64_t periods() const { return power_of_two(depth); }
  std::size_t number_size() const { return modulus_bits / 8; }
  std::size_t challenge_size() const { return challenge_bits / 8; }
  unsigned security_bits() const { return std::min(security_of_modulus(modulus_bits), challenge_bits / 2); }

  unsigned depth;
  unsigned modulus_bits;
  unsigned challenge_bits;
};

// Throws Error if the bytes cannot be such an N.
Number checked_modulus(Bytes encoded);

// N, then one or more numbers modulo N.
class FactoringPublicKey {
 public:
  // Throws Error if a number is out of range.
  FactoringPublicKey(const FactoringParameters& parameters, Bytes encoded);

  Bytes encoded() const { return encoded_; }
  const Modulus& n() const { return n_; }
  Bytes numbers() const { return encoded().subspan(n_.size()); }

  // The first L bits of H("challenge", H("key", PK), period, e, Y, message). Only ir has an e.
  Buffer challenge(std::uint64_t period, Bytes e, const Number& y, Bytes message) const;

 private:
  Buffer encoded_;
  Modulus n_;
  Digest digest_;
  std::size_t challenge_size_;
};

}  // namespace ratchetlog::sign
