// Records and seals to and from their rows. A value has one valid row, type by type; any other row is
// unsound. So whatever a query can see, the leaf hash or the signature covers.
#pragma once

#include "schema/log/format/record.hpp"
#include "schema/log/format/redaction.hpp"
#include "schema/log/format/seal.hpp"
#include "schema/store/sqlite.hpp"
#include "schema/store/tables.hpp"

namespace ratchetlog {

inline constexpr int kRecordColumns = 15;
inline constexpr int kSealColumns = 22;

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

// Binds all columns but `seq`.
void bind_record(Statement& insert, const Record& record);
RecordRow read_record(Row row);

void bind_seal(Statement& insert, const Seal& seal, Bytes extensions,
               std::optional<std::size_t> key_path_used, Bytes signature, const SealAttachments& attachments,
               Layout layout);
SealRow read_seal(const Statement& select);

// An unsound row gives an order without a signature.
Redaction read_redaction(const Statement& select);

}  // namespace ratchetlog
