// Makes checkpoints of a store's seals, without checking them.
#pragma once

#include <filesystem>

#include "schema/log/attest/checkpoint.hpp"
#include "schema/source/log_queries.hpp"

namespace ratchetlog {

// The checkpoint of the store's last seal. With no trusted key at hand it says only what the store says;
// `verify --checkpoint` checks the signature. Throws Error if the store has no such seal.
Checkpoint newest_checkpoint(const std::filesystem::path& store);

// The same for the store that reaches furthest. Requires one, and throws Error if they are of several logs.
Checkpoint newest_checkpoint_among(std::span<const std::filesystem::path> stores);

// Nothing if the row is absent or malformed, or the store lacks its key. No signature is checked.
std::optional<Checkpoint> checkpoint_of(LogQueries& store, std::optional<SealRow> row);

}  // namespace ratchetlog
