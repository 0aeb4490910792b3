// A parcel is one seal with its records, in the form in which it travels to a mirror, whatever carries it.
// docs/specification/parcels.md gives the bytes.
#pragma once

#include "schema/log/format/public_key.hpp"
#include "schema/source/sealed_batch.hpp"

namespace ratchetlog::wire {

struct Parcel {
  // Far above what a daemon seals at once, which is a few MiB.
  static constexpr std::size_t kMaxContents = 72 << 20;

  SealedBatch batch;                       // Its seal names its log and key.
  std::optional<PublicKeyFile> successor;  // If the seal names one.
  Buffer packed_records;
  std::size_t unpacked_size = 0;
  std::vector<Block> blocks;  // Once unpacked, those of a large batch without redactions, as they came.

  const Seal& seal() const { return batch.row.seal; }

  // Whether it has as many sound records and redactions as the seal counts. Nothing is hashed.
  [[nodiscard]] bool is_complete() const;

  // All but the seal and its signature. Requires a complete parcel.
  Buffer pack_contents() const;

  // Requires the seal. Takes all that pack_contents() gave, and leaves the records packed, as a few bytes of
  // junk can unpack to megabytes. False if the bytes are malformed.
  [[nodiscard]] bool read_contents(Bytes contents);
  // Does nothing the second time. False if the records are malformed.
  [[nodiscard]] bool unpack_records();
  // What the records take; or while they are packed, the most that they may.
  std::size_t memory_of_records() const;
};

}  // namespace ratchetlog::wire
