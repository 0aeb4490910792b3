#include "schema/proof/proof.hpp"

#include "schema/base/armour.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/log/format/leaf.hpp"
#include "schema/proof/excerpt.hpp"
#include "schema/proof/key_trail.hpp"

namespace ratchetlog {
namespace {

constexpr std::string_view kProofKind = "proof";

std::optional<Digest> leaf_if_in_batch(const Proof& proof, const Record& record) {
  const auto seq = static_cast<std::uint64_t>(proof.seq);
  auto batch =
      merkle::Range::of_nodes(static_cast<std::uint64_t>(proof.seal.first_seq), seq, proof.nodes_before);
  const auto after =
      merkle::Range::of_nodes(seq + 1, static_cast<std::uint64_t>(proof.seal.end_seq()), proof.nodes_after);
  if (!batch || !after) return std::nullopt;
  const Digest leaf = LeafHasher(proof.salt, proof.seq).hash(proof.seq, record);
  batch->append(merkle::Range::of_leaves(seq, {&leaf, 1}));
  batch->append(*after);
  return batch_digest(*batch) == proof.seal.batch ? std::optional(leaf) : std::nullopt;
}

}  // namespace

Proof Proof::of(const SealedBatch& batch, std::span<const Digest> leaves, std::vector<KeyRow> lineage,
                const RecordRow& row) {
  Proof proof{.seal = named_seal(batch.row.seal, lineage), .signature = batch.row.signature, .seq = row.seq};
  std::erase_if(lineage, [](const KeyRow& key) { return key.handover.empty(); });
  proof.lineage = std::move(lineage);

  const BatchExcerpts excerpts(batch, leaves);
  proof.salt = excerpts.salt_of(row.seq);
  proof.record = uncompressed_block(row.record);
  proof.nodes_before = excerpts.nodes_of(proof.seal.first_seq, row.seq);
  proof.nodes_after = excerpts.nodes_of(row.seq + 1, proof.seal.end_seq());
  return proof;
}

Proof Proof::of(LogQueries& store, std::int64_t seq) {
  const SealedBatch batch = store.batch_holding(seq);
  if (std::ranges::count(batch.redactions, seq, &Redaction::seq) > 0)
    throw Error("record {} was redacted", seq);

  // Damage to its neighbours need not keep a record from being proved.
  const auto leaves = batch.signed_leaves();
  const auto record = std::ranges::find(batch.records, seq, &RecordRow::seq);
  std::vector<KeyRow> lineage = lineage_of(store, batch.row.seal.period);
  if (leaves && record != batch.records.end() && record->sound && !lineage.empty()) {
    Proof proof = of(batch, *leaves, std::move(lineage), *record);
    if (leaf_if_in_batch(proof, record->record)) return proof;
  }
  throw Error("record {} is not as it was sealed; run 'ratchetlog verify'", seq);
}

Buffer Proof::encode() const {
  ByteWriter out;
  out.integer(static_cast<std::uint32_t>(lineage.size()));
  for (const KeyRow& key : lineage) out.counted(bytes_of(key.file.text())).counted(key.handover);
  out.counted(seal.body()).counted(signature).integer(seq).bytes(salt);
  return out.counted(record).counted(nodes_before).counted(nodes_after).take();
}

std::optional<Proof> Proof::decode(Bytes encoded) {
  ByteReader in(encoded);
  Proof proof;
  try {
    for (auto keys = in.integer<std::uint32_t>(); keys > 0; --keys) {
      proof.lineage.push_back({PublicKeyFile::parse(text_of(in.counted())), to_buffer(in.counted())});
    }
  } catch (const Error&) {
    return std::nullopt;
  }
  const std::optional<Seal> seal = Seal::from_body(in.counted());
  if (!seal) return std::nullopt;
  proof.seal = *seal;
  proof.signature = to_buffer(in.counted());
  proof.seq = in.integer<std::int64_t>();
  proof.salt = to_buffer(in.bytes(LeafHasher::kSaltSize));
  for (Buffer* part : {&proof.record, &proof.nodes_before, &proof.nodes_after})
    *part = to_buffer(in.counted());
  const bool is_sound = in.finished() && seal->first_seq <= proof.seq && proof.seq < seal->end_seq();
  return is_sound && std::ranges::equal(proof.encode(), encoded) ? std::optional(std::move(proof))
                                                                 : std::nullopt;
}

std::string Proof::text() const { return armoured(kProofKind, encode()); }

std::optional<Proof> Proof::parse(std::string_view text) {
  std::optional<Proof> proof;
  const auto take = [&](Bytes content) { return (proof = decode(content)).has_value(); };
  if (read_armoured(kProofKind, text, take) == Unarmoured::kHasNoTitle)
    throw Error("not a proof, as 'ratchetlog prove' writes it");
  return proof;
}

std::optional<Proof> Proof::load(const std::filesystem::path& path) {
  return parse_small_file(path, kMaxFile, parse);
}

CheckedProof check_proof(const Proof& proof, const std::vector<LogKeyPtr>& keys,
                         const sign::Registry& registry) {
  KeyTrail trail(proof.seal.log, keys, registry);
  for (const KeyRow& successor : proof.lineage) trail.follow(successor);
  const auto [refusal, key] = trail.authenticate(proof.seal, proof.signature);
  if (!key) return {refusal};

  auto block = unpack_block(proof.record, 1);
  const auto leaf = block ? leaf_if_in_batch(proof, block->records.front()) : std::nullopt;
  if (!leaf) return {"the record is not what was sealed"};
  return {"", key, *leaf, block->records.front(), std::move(*block)};
}

}  // namespace ratchetlog
