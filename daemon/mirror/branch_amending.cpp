// The two changes that a seal can undergo once a mirror has stored it.
#include "daemon/mirror/attestation_merge.hpp"
#include "daemon/mirror/branch.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/store/removal.hpp"
#include "schema/store/segment/redact.hpp"

namespace ratchetlog::mirror {
namespace {

// kDone if the order is still to be carried out on this batch, whose seal names its log.
Branch::Amended judge_order(const Redaction& order, const SealedBatch& batch, const KeySuccession& keys) {
  const Seal& seal = batch.row.seal;
  if (!keys.allows(std::span(&order, 1), seal)) return Branch::Amended::kRefused;
  // The other side of a fork has another record with that number.
  if (batch.hash_records().at(static_cast<std::size_t>(order.seq - seal.first_seq)) != order.leaf)
    return Branch::Amended::kNotHere;
  return std::ranges::count(batch.redactions, order.seq, &Redaction::seq) > 0 ? Branch::Amended::kAlready
                                                                              : Branch::Amended::kDone;
}

}  // namespace

Branch::Amended Branch::attest(const wire::SealAttestations& attested) {
  std::optional<SealRow> row = queries().seal(attested.number);
  if (!row || attested.number < packed_.end()) return Amended::kNotHere;
  const PublicKeyFile signer = name_key(*row, queries(), file_.native());
  if (row->seal.hash() != attested.hash) return Amended::kNotHere;
  if (!row->seal.closes()) return Amended::kRefused;

  const Buffer kept = queries().attestations(attested.number);
  const MergedAttestations merged =
      merge_attestations(text_of(kept), attested.lines, {signer.name, row->seal, row->signature});
  if (merged.lines.size() == kept.size()) return merged.has_refused ? Amended::kRefused : Amended::kAlready;
  if (!transaction_) transaction_.emplace(store_.database());
  store_.set_attestations(attested.number, bytes_of(merged.lines));
  return Amended::kDone;
}

Branch::Amended Branch::redact_in_store(const Redaction& order, const PublicKeyFile& pinning,
                                        const KeySuccession& keys) {
  if (!queries().seal_holding(order.seq)) return Amended::kNotHere;
  SealedBatch batch = queries().batch_holding(order.seq);
  name_key(batch.row, queries(), file_.native());
  const Amended amended = judge_order(order, batch, keys);
  if (amended != Amended::kDone) return amended;
  // A segment that is being written may have the record.
  std::filesystem::remove(packed_.draft());
  ratchetlog::redact(store_, order, pinning);
  return amended;
}

Branch::Amended Branch::redact_in_segment(const Redaction& order, const PublicKeyFile& pinning,
                                          const KeySuccession& keys) {
  OpenSegment* segment = packed_.open_reaching_record(order.seq);
  if (segment == nullptr) return Amended::kNotHere;
  const std::filesystem::path file = segment->file;
  const Amended amended = naming_in_errors(file.native(), [&] {
    if (!segment->queries.seal_reaching(order.seq)) throw Error("is damaged; run 'ratchetlog verify'");
    if (!segment->queries.seal_holding(order.seq)) return Amended::kNotHere;
    SealedBatch batch = segment->queries.batch_holding(order.seq);
    name_key(batch.row, segment->queries, "its index");
    return judge_order(order, batch, keys);
  });
  packed_.close();
  if (amended == Amended::kDone) redact_segment_file(file, order, pinning);
  return amended;
}

// Until the store has let go of what is packed, both have the record.
Branch::Amended Branch::redact(const Redaction& order, const PublicKeyFile& pinning,
                               const KeySuccession& keys) {
  commit();
  const Amended in_store = redact_in_store(order, pinning, keys);
  const Amended amended = std::max(in_store, redact_in_segment(order, pinning, keys));
  if (amended < Amended::kAlready) return amended;
  // Also the second time, as the first may have been cut short.
  if (!clear_traces(store_, order.seq)) {
    throw Error("{}: record {} is redacted, but a reader of the store keeps its text in the files",
                store_.database().file(), order.seq);
  }
  return amended;
}

}  // namespace ratchetlog::mirror
