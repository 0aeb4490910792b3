// Writing and reading the fields that every binary format here is made of. Integers are big-endian.
#pragma once

#include <ratchetlog/sign/bytes.hpp>

#include <algorithm>
#include <concepts>
#include <optional>

namespace ratchetlog {

using sign::Buffer;
using sign::Bytes;
using sign::bytes_of;
using sign::Digest;
using sign::text_of;

inline Buffer to_buffer(Bytes bytes) { return {bytes.begin(), bytes.end()}; }

inline std::optional<Digest> to_digest(Bytes bytes) {
  Digest digest;
  if (bytes.size() != digest.size()) return std::nullopt;
  std::copy(bytes.begin(), bytes.end(), digest.begin());
  return digest;
}

// Each returns the end of what it wrote. The std::ranges::copy of g++ 12 would move a byte at a time.
inline std::uint8_t* put_bytes(std::uint8_t* to, Bytes value) {
  return std::copy(value.begin(), value.end(), to);
}

// Unsigned LEB128. It needs room for kLongestVarint bytes.
inline constexpr std::size_t kLongestVarint = 10;
inline std::uint8_t* put_varint(std::uint8_t* to, std::uint64_t value) {
  // Whether a number takes one byte or two is hard to predict, so that takes no branch.
  if (value < 1 << 14) {
    const std::uint64_t more = value >= 0x80 ? 1 : 0;
    to[0] = static_cast<std::uint8_t>(value | more << 7);
    to[1] = static_cast<std::uint8_t>(value >> 7);
    return to + 1 + more;
  }
  for (; value >= 0x80; value >>= 7) *to++ = static_cast<std::uint8_t>(value | 0x80);
  *to = static_cast<std::uint8_t>(value);
  return to + 1;
}

class ByteWriter {
 public:
  template <std::integral T>
  ByteWriter& integer(T value) {
    for (int shift = 8 * sizeof(T) - 8; shift >= 0; shift -= 8) {
      buffer_.push_back(static_cast<std::uint8_t>(static_cast<std::uint64_t>(value) >> shift));
    }
    return *this;
  }

  ByteWriter& bytes(Bytes value) {
    const std::size_t start = buffer_.size();
    buffer_.resize(start + value.size());
    put_bytes(buffer_.data() + start, value);
    return *this;
  }

  ByteWriter& varint(std::uint64_t value) {
    std::array<std::uint8_t, kLongestVarint> spelt;
    return bytes({spelt.data(), put_varint(spelt.data(), value)});
  }

  // A 32-bit length, then the bytes.
  ByteWriter& counted(Bytes value) { return integer(static_cast<std::uint32_t>(value.size())).bytes(value); }

  // A varint length, then the bytes.
  ByteWriter& sized(Bytes value) { return varint(value.size()).bytes(value); }

  Bytes view() const { return buffer_; }
  Buffer take() { return std::move(buffer_); }
  void clear() { buffer_.clear(); }

 private:
  Buffer buffer_;
};

// Reading past the end gives zeros and fails the reader for good, so a decoder checks once, at its end.
class ByteReader {
 public:
  ByteReader() = default;
  explicit ByteReader(Bytes input) : rest_(input) {}

  template <std::integral T>
  T integer() {
    std::uint64_t value = 0;
    for (const std::uint8_t byte : bytes(sizeof(T))) value = value << 8 | byte;
    return static_cast<T>(value);
  }

  Bytes bytes(std::size_t size) {
    if (size > rest_.size()) {
      failed_ = true;
      rest_ = {};
      return {};
    }
    const Bytes taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }

  // Only the shortest spelling.
  std::uint64_t varint() {
    if (rest_.size() < 2) return long_varint();
    // As in put_varint, there is no branch between one byte and two.
    const unsigned first = rest_[0];
    const unsigned more = first >> 7;
    const unsigned second = rest_[1] * more;
    if (second - more >= 0x7f) return long_varint();
    rest_ = rest_.subspan(1 + more);
    return (first & 0x7f) | second << 7;
  }

  Bytes counted() { return bytes(integer<std::uint32_t>()); }
  Bytes sized() { return bytes(varint()); }
  Digest digest() { return to_digest(bytes(sizeof(Digest))).value_or(Digest{}); }

  Bytes rest() const { return rest_; }
  [[nodiscard]] bool failed() const { return failed_; }
  [[nodiscard]] bool finished() const { return !failed_ && rest_.empty(); }

 private:
  std::uint64_t long_varint() {
    std::uint64_t value = 0;
    for (std::size_t at = 0; at < rest_.size() && at < kLongestVarint; ++at) {
      const std::uint8_t byte = rest_[at];
      value |= std::uint64_t{byte & 0x7fU} << 7 * at;
      if (byte >= 0x80) continue;
      if ((byte == 0 && at > 0) || (byte > 1 && at == kLongestVarint - 1)) break;
      rest_ = rest_.subspan(at + 1);
      return value;
    }
    failed_ = true;
    rest_ = {};
    return 0;
  }

  Bytes rest_;
  bool failed_ = false;
};

}  // namespace ratchetlog
