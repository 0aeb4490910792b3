#pragma once

#include "libsign/numbers/number.hpp"

namespace ratchetlog::sign {

// Arithmetic modulo an odd number, by Montgomery multiplication. Operands must already be reduced.
class Modulus {
 public:
  explicit Modulus(Number odd);

  const Number& value() const { return value_; }
  std::size_t size() const { return value_.size(); }
  BN_MONT_CTX* montgomery() const { return montgomery_.get(); }  // For OpenSSL, which only reads it.

  // These three take the same time whatever the operands' values, so they may be secret.
  Number times(const Number& a, const Number& b) const;
  Number squared(const Number& base, std::uint64_t times) const;
  Number power(const Number& base, const Number& exponent) const;

  // These are for public operands.
  std::optional<Number> inverse(const Number& value) const;
  int jacobi_symbol(const Number& value) const;
  bool is_unit(const Number& value) const { return value < value_ && jacobi_symbol(value) != 0; }

 private:
  Number value_;
  Owned<BN_MONT_CTX, BN_MONT_CTX_free> montgomery_;
};

}  // namespace ratchetlog::sign
