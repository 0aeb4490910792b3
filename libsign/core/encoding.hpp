// Small pieces that every byte format here is made of. Integers are big-endian.
#pragma once

#include <algorithm>
#include <initializer_list>

#include "ratchetlog/sign/bytes.hpp"

namespace ratchetlog::sign {

inline constexpr std::size_t kDigestSize = std::tuple_size_v<Digest>;
inline constexpr unsigned kHashSecurityBits = 128;  // Against collisions, so no scheme claims more.

constexpr std::uint64_t power_of_two(unsigned exponent) { return std::uint64_t{1} << exponent; }

inline std::array<std::uint8_t, 8> big_endian(std::uint64_t value) {
  std::array<std::uint8_t, 8> bytes{};
  for (std::size_t i = 0; i < 8; ++i) bytes[i] = static_cast<std::uint8_t>(value >> (56 - 8 * i));
  return bytes;
}

// Of at most eight bytes.
inline std::uint64_t from_big_endian(Bytes bytes) {
  std::uint64_t value = 0;
  for (const std::uint8_t byte : bytes) value = value << 8 | byte;
  return value;
}

inline bool same_bytes(Bytes a, Bytes b) { return text_of(a) == text_of(b); }

inline Buffer to_buffer(Bytes bytes) { return {bytes.begin(), bytes.end()}; }

// Of the first 32 bytes.
inline Digest to_digest(Bytes bytes) {
  Digest digest;
  std::copy_n(bytes.begin(), digest.size(), digest.begin());
  return digest;
}

inline void append(Buffer& buffer, Bytes bytes) { buffer.insert(buffer.end(), bytes.begin(), bytes.end()); }

// Appends zeros, and returns them to be filled in.
inline std::span<std::uint8_t> extend(Buffer& buffer, std::size_t size) {
  buffer.resize(buffer.size() + size);
  return std::span(buffer).last(size);
}

inline Buffer joined(std::initializer_list<Bytes> parts) {
  Buffer whole;
  for (const Bytes part : parts) append(whole, part);
  return whole;
}

// One of a row of equal-sized items.
inline Bytes item_at(Bytes row, std::uint64_t index, std::size_t size) {
  return row.subspan(index * size, size);
}

}  // namespace ratchetlog::sign
