// What an officer's order does to a batch, wherever that is stored.
#pragma once

#include "schema/log/format/public_key.hpp"
#include "schema/source/sealed_batch.hpp"

namespace ratchetlog {

// Throws Error unless `key` pins the officer who signed the order.
void require_genuine_order(const Redaction& order, const PublicKeyFile& key);

// Puts the order in the place of its record, which must be in the batch. False if that had been done already.
// Throws Error unless the batch is as it was sealed, and the record is the very one that the officer saw.
[[nodiscard]] bool redact_in_batch(SealedBatch& batch, const Redaction& order);

}  // namespace ratchetlog
