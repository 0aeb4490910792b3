// A record's leaf hash. The salt keeps whoever learns a leaf hash from guessing its record.
#pragma once

#include "schema/base/bytes.hpp"
#include "schema/log/format/record.hpp"

namespace ratchetlog {

// How a name's slice is stored and hashed: start * 256 + length, so 0 when absent.
inline std::uint32_t packed(Slice name) { return name.start << 8 | name.length; }
inline Slice unpacked(std::uint32_t name) { return {name >> 8, name & 0xff}; }

// Hashes the records of one batch.
class LeafHasher {
 public:
  static constexpr std::size_t kSaltSize = 16;

  // A batch's salts, end to end: the ChaCha20 key stream of its seed.
  static Buffer salts_of(const Digest& seed, std::size_t count);

  LeafHasher(Buffer salts, std::int64_t first_seq) : first_seq_(first_seq), salts_(std::move(salts)) {}
  LeafHasher(const Digest& seed, std::int64_t first_seq, std::size_t count)
      : LeafHasher(salts_of(seed, count), first_seq) {}

  // Both require a well-formed record, and a `seq` inside the batch.
  Digest hash(std::int64_t seq, const Record& record);

  // Faster, as records are hashed side by side. `leaf` is set by the time that finish() returns.
  void add(std::int64_t seq, const Record& record, Digest& leaf);
  void finish();

 private:
  static constexpr std::size_t kAtOnce = 64;

  std::int64_t first_seq_;
  Buffer salts_;
  Buffer inputs_;
  std::size_t waiting_ = 0;
  std::array<std::size_t, kAtOnce + 1> offsets_{};
  std::array<Digest*, kAtOnce> leaves_{};
};

}  // namespace ratchetlog
