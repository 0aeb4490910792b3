// A signature (R, S) by the key A holds if R = SB - hA. Most of that work is 253 doublings. With the
// multiples of A and B by 2^32, 2^64 and so on at hand, 32 doublings do.
#include "libsign/curve/prepared_key.hpp"

#include <sodium.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "libsign/curve/point.hpp"

namespace ratchetlog::sign::curve {
namespace {

constexpr unsigned kScalarBits = 256;
constexpr unsigned kBitsInPiece = 32;

// Wider digits need fewer additions, and twice the table for each further bit.
constexpr unsigned kDigitBitsForKey = 5;
constexpr unsigned kDigitBitsForBase = 7;

using WideScalar = std::array<std::uint8_t, crypto_core_ed25519_NONREDUCEDSCALARBYTES>;

Digest modulo_order(const WideScalar& number) {
  Digest scalar;
  crypto_core_ed25519_scalar_reduce(scalar.data(), number.data());
  return scalar;
}

}  // namespace

class Multiples {
 public:
  // A scalar is the sum of digits[i] * 2^i. Most are zero, and the rest are odd.
  using Digits = std::array<std::int8_t, kScalarBits>;

  Multiples(Point point, unsigned digit_bits) : digit_bits_(digit_bits) {
    table_.reserve(kScalarBits / kBitsInPiece * row_size());
    for (unsigned bit = 0; bit < kScalarBits; bit += kBitsInPiece) {
      if (bit > 0) point = doubled(point, kBitsInPiece);
      const Addend twice(doubled(point));
      Point odd = point;
      table_.emplace_back(odd);
      while (table_.size() % row_size() != 0) table_.emplace_back(odd = added(odd, twice));
    }
  }

  // Requires a scalar below 2^253, which leaves room for the last carry.
  Digits digits_of(const Digest& scalar) const {
    const auto byte_at = [&](std::size_t index) { return index < scalar.size() ? scalar[index] : 0; };
    const int range = 1 << digit_bits_;
    Digits digits{};
    int carry = 0;
    for (unsigned bit = 0; bit < kScalarBits;) {
      const int window = carry + ((byte_at(bit / 8) | byte_at(bit / 8 + 1) << 8) >> bit % 8 & (range - 1));
      if (window % 2 == 0) {
        ++bit;
        continue;
      }
      carry = window > range / 2 ? 1 : 0;
      digits[bit] = static_cast<std::int8_t>(window - carry * range);
      bit += digit_bits_;
    }
    return digits;
  }

  // Adds the digit at this place of each piece.
  void add_to(Point& sum, const Digits& digits, unsigned place) const {
    for (unsigned bit = place; bit < kScalarBits; bit += kBitsInPiece) {
      const std::int8_t digit = digits[bit];
      if (digit == 0) continue;
      const auto column = static_cast<std::size_t>(std::abs(digit) / 2);
      sum = added(sum, table_[bit / kBitsInPiece * row_size() + column], digit < 0);
    }
  }

 private:
  std::size_t row_size() const { return std::size_t{1} << (digit_bits_ - 2); }

  unsigned digit_bits_;
  std::vector<Addend> table_;  // A row for each piece, with 1, 3, 5, ... times its point.
};

PreparedKey::PreparedKey(const Digest& public_key)
    : public_key_(public_key),
      of_negated_key_(std::make_unique<Multiples>(negative(point_of(public_key)), kDigitBitsForKey)) {}

PreparedKey::~PreparedKey() = default;

bool PreparedKey::accepts(Bytes message, Bytes signature) const {
  // B is the point with y = 4/5 and an even x.
  static const Multiples of_base(point_of(encoded(Element{{4}} * inverse({{5}}))), kDigitBitsForBase);
  const Bytes r = signature.first(sizeof(Digest));

  WideScalar wide{};
  std::ranges::copy(signature.last(sizeof(Digest)), wide.begin());
  const Digest s = modulo_order(wide);
  if (!std::ranges::equal(s, signature.last(sizeof(Digest)))) return false;

  crypto_hash_sha512_state hash;
  crypto_hash_sha512_init(&hash);
  for (const Bytes part : {r, Bytes(public_key_), message})
    crypto_hash_sha512_update(&hash, part.data(), part.size());
  crypto_hash_sha512_final(&hash, wide.data());

  const Multiples::Digits digits_of_s = of_base.digits_of(s);
  const Multiples::Digits digits_of_h = of_negated_key_->digits_of(modulo_order(wide));
  Point sum;
  for (unsigned place = kBitsInPiece; place-- > 0;) {
    of_base.add_to(sum, digits_of_s, place);
    of_negated_key_->add_to(sum, digits_of_h, place);
    if (place > 0) sum = doubled(sum);
  }
  return std::ranges::equal(encoded(sum), r) && !has_small_order(sum);
}

}  // namespace ratchetlog::sign::curve
