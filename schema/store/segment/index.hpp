// What a segment says of itself: its keys, and which chunk holds which seals and records. It is not trusted.
// A chunk counts only if it holds exactly what its entry says, so a lookup and a scan cannot differ.
#pragma once

#include <vector>

#include "schema/log/chain/handover.hpp"
#include "schema/source/row_span.hpp"

namespace ratchetlog::segment {

inline constexpr std::string_view kTitle = "ratchetlog segment 1\n";

// The file ends with the size of its index.
inline constexpr std::size_t kTrailerSize = sizeof(std::uint32_t);

struct ChunkExtent {
  RowSpan seals;
  std::optional<RowSpan> records;  // From its first batch to its last, if it has any.
  std::int64_t end_seq = 0;        // Of its last seal.

  bool operator==(const ChunkExtent&) const = default;
};

struct ChunkEntry {
  ChunkExtent extent;
  std::uint64_t seal_bytes = 0;
  std::uint64_t record_bytes = 0;
  std::uint64_t offset = 0;  // Not stored: the chunks follow the title, end to end.
};

struct Index {
  std::vector<KeyRow> keys;        // By first period.
  std::vector<ChunkEntry> chunks;  // By seal number, and so by record number.

  Buffer encode() const;

  // Nothing unless both lists are in order, and the chunks fill the file up to `index_offset`.
  static std::optional<Index> parse(Bytes content, std::uint64_t index_offset);
};

}  // namespace ratchetlog::segment
