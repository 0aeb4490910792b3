#include "daemon/mirror/branch.hpp"

#include "schema/log/chain/handover.hpp"
#include "schema/store/seal_search.hpp"
#include "schema/store/slice/slice_writer.hpp"

namespace ratchetlog::mirror {

// If packing has left the store no records, its next batch is like the first of an export.
std::optional<merkle::Range> Branch::frontier_before_first_batch(const Seal& seal) {
  if (seal.closes() || seal.first_seq == 0 || is_known_to_have_records_ || queries().first_seq())
    return std::nullopt;
  try {
    return packed_.frontier_at(seal.first_seq);
  } catch (const Error&) {
    return std::nullopt;  // A damaged segment must not keep new seals out.
  }
}

bool Branch::add(const Arrival& arrival, std::span<const KeyRow> lineage) {
  const Seal& seal = arrival.parcel.seal();
  if (!transaction_) transaction_.emplace(store_.database());
  const std::optional<merkle::Range> frontier = frontier_before_first_batch(seal);
  if (!append_batch(store_, arrival.parcel.batch, arrival.parcel.blocks)) return false;
  if (frontier) store_.set_attestations(seal.number, frontier->nodes());
  is_known_to_have_records_ = is_known_to_have_records_ || !seal.closes();
  if (seal.closes()) last_closing_.reset();

  append_keys(store_, lineage);
  if (!end_ || end_->key != seal.key) store_.add_key(arrival.key->file(), {});
  if (const std::optional<PublicKeyFile>& successor = arrival.parcel.successor) {
    // The key's row is there without its handover if this seal fills a hole.
    const Buffer handover = encode_handover(seal, arrival.parcel.batch.row.signature);
    store_.add_key(*successor, handover);
    store_.set_handover(*successor, handover);
  }
  const bool is_last =
      (end_ && seal.number >= end_->position.number) || !queries().oldest_seal(seal.number + 1);
  end_.reset();
  if (is_last) newest_ = seal;
  if (is_last && !seal.extensions.successor) end_ = {ChainPosition::after(seal, arrival.hash), seal.key};
  return true;
}

void Branch::commit() {
  if (transaction_) transaction_->commit();
  transaction_.reset();
  packed_.close();
  arrivals_.reset();
}

// The store keeps every key back to the last fresh one.
void Branch::for_each_holder_of_keys(const std::function<void(LogQueries&)>& visit) {
  visit(queries());
  const std::optional<PublicKeyFile> earliest = queries().key_for(0);
  if (earliest && earliest->first_period() == 0) return;
  for (std::size_t index = 0; index < packed_.count(); ++index) {
    segment::ChunkReader chunks(SegmentBytes::in_file(packed_.file_at(index)), {});
    SegmentQueries keys(chunks);
    visit(keys);
  }
}

const std::optional<Seal>& Branch::newest_seal() {
  if (newest_) return newest_;
  if (std::optional<SealRow> row = queries().newest_seal(); row && row->sound) newest_ = std::move(row->seal);
  return newest_;
}

const std::optional<Seal>& Branch::last_closing_seal() {
  if (last_closing_) return last_closing_;
  if (auto row = queries().seal(last_closing_seal_number(store_.database())))
    last_closing_ = std::move(row->seal);
  return last_closing_;
}

}  // namespace ratchetlog::mirror
