// Records and seals as a store or a segment gives them. Nothing here has been checked against a signature.
#pragma once

#include <string_view>

#include "schema/log/format/record.hpp"
#include "schema/log/format/redaction.hpp"
#include "schema/log/format/seal.hpp"

namespace ratchetlog {

// The first two are SQLite stores. A segment is a file of its own format, which is written once.
enum class Layout { kRows, kPacked, kSegment };

inline Layout layout_named(std::string_view name) {
  return name == "packed" ? Layout::kPacked : name == "segment" ? Layout::kSegment : Layout::kRows;
}

struct RecordRow {
  std::int64_t seq = 0;
  Record record;  // Always well formed. If the row is not sound, only its bytes and their time are kept.
  bool sound = false;
};

// What a store keeps beside a seal. None of it is signed, and all of it can be checked against the seal.
struct SealAttachments {
  Buffer frontier;
  std::optional<Digest> seed;
  Buffer salts;   // In place of the seed once a record is redacted, with zeros for that one.
  Buffer leaves;  // Not in the packed layout.
  bool sound = true;
};

struct SealRow {
  Seal seal;         // Without `log` and `key`, which a reader takes from the key that it trusts.
  Buffer signature;  // In the table, only the part after the period's key path.
  SealAttachments attachments;
  bool sound = true;  // If not, only seal.number can be relied on to be what the row says.
  std::optional<std::size_t>
      shared;  // How much of the signature is the key path; in the table, only if not all.
};

}  // namespace ratchetlog
