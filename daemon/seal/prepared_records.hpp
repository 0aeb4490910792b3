// The part of sealing whose cost grows with the records: hashing and compressing them. It needs neither the
// key nor the store, so another thread can do it while earlier batches are being written.
#pragma once

#include "schema/log/format/block.hpp"
#include "schema/log/merkle/tree.hpp"
#include "schema/store/tables.hpp"

namespace ratchetlog {

struct PreparedRecords {
  // Requires 1 to Seal::kMaxCount well-formed records, which must outlive the result.
  static PreparedRecords of(std::int64_t first_seq, std::span<const Record> records, const Digest& seed,
                            Layout layout);

  // A leaf binds its place, so the work is void if an event has got in first, or the batch has been split.
  bool are(std::int64_t first_seq, std::span<const Record> wanted) const;

  std::span<const Record> records;
  Digest seed{};
  Micros earliest = 0;
  Micros latest = 0;
  merkle::Range range{0};
  Buffer leaves;              // In the rows layout.
  std::vector<Block> blocks;  // In the packed layout.
};

}  // namespace ratchetlog
