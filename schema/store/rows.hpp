// Records and seals to and from their rows. A value has one valid row, type by type; any other row is
// unsound. So whatever a query can see, the leaf hash or the signature covers.
#pragma once

#include "schema/source/stored.hpp"
#include "schema/store/sqlite.hpp"
#include "schema/store/tables.hpp"

namespace ratchetlog {

inline constexpr int kRecordColumns = 15;
inline constexpr int kSealColumns = 22;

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
