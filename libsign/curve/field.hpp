// Arithmetic modulo p = 2^255 - 19, for public values only.
#pragma once

#include <endian.h>

#include <cstring>

#include "ratchetlog/sign/bytes.hpp"

namespace ratchetlog::sign::curve {

// Five limbs of 51 bits, the lowest first, which may run over. A product's limbs are barely over 2^51, and
// sums carry nothing. So the caller keeps a factor's limbs under 2^54, and subtracts only products.
struct Element {
  std::array<std::uint64_t, 5> limbs;
};

using Wide = unsigned __int128;
inline constexpr unsigned kLimbBits = 51;
inline constexpr std::uint64_t kLimbMask = (std::uint64_t{1} << kLimbBits) - 1;

[[gnu::always_inline]] inline Element operator+(const Element& left, const Element& right) {
  const auto &a = left.limbs, &b = right.limbs;
  return {{a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3], a[4] + b[4]}};
}

// Adds 4p, so that no limb goes below zero.
[[gnu::always_inline]] inline Element operator-(const Element& left, const Element& right) {
  const auto &a = left.limbs, &b = right.limbs;
  constexpr std::uint64_t kLow = 4 * (kLimbMask - 18);
  constexpr std::uint64_t kHigh = 4 * kLimbMask;
  return {{a[0] + kLow - b[0], a[1] + kHigh - b[1], a[2] + kHigh - b[2], a[3] + kHigh - b[3],
           a[4] + kHigh - b[4]}};
}

// What passes 2^255 comes back at the bottom, times 19.
[[gnu::always_inline]] inline Element carried(Wide r0, Wide r1, Wide r2, Wide r3, Wide r4) {
  const auto low = [](Wide sum) { return static_cast<std::uint64_t>(sum) & kLimbMask; };
  const auto high = [](Wide sum) { return static_cast<std::uint64_t>(sum >> kLimbBits); };
  r1 += high(r0);
  r2 += high(r1);
  r3 += high(r2);
  r4 += high(r3);
  const std::uint64_t first = low(r0) + 19 * high(r4);
  return {{first & kLimbMask, low(r1) + (first >> kLimbBits), low(r2), low(r3), low(r4)}};
}

[[gnu::always_inline]] inline Element operator*(const Element& left, const Element& right) {
  const auto& b = right.limbs;
  const Wide a0 = left.limbs[0], a1 = left.limbs[1], a2 = left.limbs[2], a3 = left.limbs[3],
             a4 = left.limbs[4];
  const std::uint64_t c1 = 19 * b[1], c2 = 19 * b[2], c3 = 19 * b[3], c4 = 19 * b[4];
  return carried(a0 * b[0] + a1 * c4 + a2 * c3 + a3 * c2 + a4 * c1,
                 a0 * b[1] + a1 * b[0] + a2 * c4 + a3 * c3 + a4 * c2,
                 a0 * b[2] + a1 * b[1] + a2 * b[0] + a3 * c4 + a4 * c3,
                 a0 * b[3] + a1 * b[2] + a2 * b[1] + a3 * b[0] + a4 * c4,
                 a0 * b[4] + a1 * b[3] + a2 * b[2] + a3 * b[1] + a4 * b[0]);
}

[[gnu::always_inline]] inline Element square(const Element& value) {
  const auto& a = value.limbs;
  const std::uint64_t d0 = 2 * a[0], d1 = 2 * a[1], c3 = 19 * a[3], c4 = 19 * a[4];
  const auto times = [](std::uint64_t left, std::uint64_t right) { return Wide{left} * right; };
  return carried(times(a[0], a[0]) + times(d1, c4) + times(2 * a[2], c3),
                 times(d0, a[1]) + times(2 * a[2], c4) + times(a[3], c3),
                 times(d0, a[2]) + times(a[1], a[1]) + times(2 * a[3], c4),
                 times(d0, a[3]) + times(d1, a[2]) + times(a[4], c4),
                 times(d0, a[4]) + times(d1, a[3]) + times(a[2], a[2]));
}

// As small as a product.
inline Element reduced(const Element& value) {
  const auto& a = value.limbs;
  return carried(a[0], a[1], a[2], a[3], a[4]);
}

inline Element negative(const Element& product) { return reduced(Element{} - product); }

inline Element squared_repeatedly(Element value, unsigned times) {
  for (; times > 0; --times) value = square(value);
  return value;
}

// To the power (p - 5) / 8 = 2^252 - 3. Each `onesN` is the value to the power 2^N - 1.
inline Element power_for_roots(const Element& value) {
  const Element ones2 = square(value) * value;
  const Element ones5 = square(squared_repeatedly(ones2, 2) * ones2) * value;
  const Element ones10 = squared_repeatedly(ones5, 5) * ones5;
  const Element ones20 = squared_repeatedly(ones10, 10) * ones10;
  const Element ones50 = squared_repeatedly(squared_repeatedly(ones20, 20) * ones20, 10) * ones10;
  const Element ones100 = squared_repeatedly(ones50, 50) * ones50;
  const Element ones250 = squared_repeatedly(squared_repeatedly(ones100, 100) * ones100, 50) * ones50;
  return squared_repeatedly(ones250, 2) * value;
}

// p - 2 = 8 * (2^252 - 3) + 3.
inline Element inverse(const Element& value) {
  return squared_repeatedly(power_for_roots(value), 3) * square(value) * value;
}

// Little-endian. The top bit is left out.
inline Element element_of(const Digest& bytes) {
  std::array<std::uint64_t, 4> w;
  std::memcpy(w.data(), bytes.data(), bytes.size());
  for (std::uint64_t& word : w) word = le64toh(word);
  return {{w[0] & kLimbMask, (w[0] >> 51 | w[1] << 13) & kLimbMask, (w[1] >> 38 | w[2] << 26) & kLimbMask,
           (w[2] >> 25 | w[3] << 39) & kLimbMask, (w[3] >> 12) & kLimbMask}};
}

// Little-endian, and less than p.
inline Digest encoded(const Element& value) {
  auto a = reduced(value).limbs;
  // The value is under 2p, and at least p exactly if adding 19 carries it past 2^255.
  std::uint64_t carry = 19;
  for (const std::uint64_t limb : a) carry = (limb + carry) >> kLimbBits;
  carry *= 19;
  for (std::uint64_t& limb : a) {
    carry += limb;
    limb = carry & kLimbMask;
    carry >>= kLimbBits;
  }
  const std::array<std::uint64_t, 4> words{htole64(a[0] | a[1] << 51), htole64(a[1] >> 13 | a[2] << 38),
                                           htole64(a[2] >> 26 | a[3] << 25),
                                           htole64(a[3] >> 39 | a[4] << 12)};
  Digest bytes;
  std::memcpy(bytes.data(), words.data(), bytes.size());
  return bytes;
}

inline bool is_odd(const Element& value) { return (encoded(value)[0] & 1) != 0; }

}  // namespace ratchetlog::sign::curve
