// One record, and all that ties it to the log's public key. Of other records it holds only salted hashes,
// their number, and the first and last time in its batch.
#pragma once

#include "schema/source/log_queries.hpp"

namespace ratchetlog {

struct Proof {
  static constexpr std::size_t kMaxFile = 64 << 20;

  std::vector<KeyRow> lineage;  // The successor keys that lead to the seal's, oldest first.
  Seal seal;
  Buffer signature;
  std::int64_t seq = 0;
  Buffer salt;
  Buffer record;  // An uncompressed block.
  Buffer nodes_before;
  Buffer nodes_after;

  // Requires the batch's signed leaves, the lineage_of() its period, and one of its records.
  static Proof of(const SealedBatch& batch, std::span<const Digest> leaves, std::vector<KeyRow> lineage,
                  const RecordRow& row);

  // Throws Error, saying why the store cannot prove the record.
  static Proof of(LogQueries& store, std::int64_t seq);

  Buffer encode() const;
  static std::optional<Proof> decode(Bytes encoded);

  // `parse` takes the text as people save it. Nothing if the proof is damaged, and Error if it is none.
  std::string text() const;
  static std::optional<Proof> parse(std::string_view text);
  static std::optional<Proof> load(const std::filesystem::path& path);
};

struct CheckedProof {
  std::string refusal;  // Empty if the proof holds. Otherwise nothing below is set.
  LogKeyPtr key;
  Digest leaf{};
  Record record;
  UnpackedBlock storage;
};

// `keys` are those that the person checking trusts, of any logs.
CheckedProof check_proof(const Proof& proof, const std::vector<LogKeyPtr>& keys,
                         const sign::Registry& registry);

}  // namespace ratchetlog
