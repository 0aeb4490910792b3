// Consecutive records as one compressed value. Like values are laid side by side, so that they compress well.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "schema/base/bytes.hpp"
#include "schema/log/format/record.hpp"

namespace ratchetlog {

struct Block {
  // These bound the memory and the time that a doctored block can take.
  static constexpr std::size_t kMaxPlainSize = 8 << 20;
  static constexpr std::size_t kMaxExpansion = 256;

  std::size_t count = 0;
  Buffer bytes;
};

// As few blocks as the limits allow. Requires well-formed records.
std::vector<Block> pack_blocks(std::span<const Record> records);

// Requires one well-formed record.
Buffer uncompressed_block(const Record& record);

struct UnpackedBlock {
  std::vector<Record> records;  // Well formed. They point into `plain`.
  std::unique_ptr<std::uint8_t[]> plain;
  std::size_t plain_size = 0;
};

// Nothing unless the bytes hold exactly `count` records, and nothing after them.
std::optional<UnpackedBlock> unpack_block(Bytes bytes, std::size_t count);

// What the block claims to unpack to. Any value if it is malformed.
std::size_t plain_size_of(Bytes bytes);

}  // namespace ratchetlog
