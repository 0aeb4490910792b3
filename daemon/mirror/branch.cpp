#include "daemon/mirror/branch.hpp"

#include "schema/log/chain/handover.hpp"
#include "schema/store/seal_search.hpp"
#include "schema/store/slice/slice_writer.hpp"

namespace ratchetlog::mirror {
namespace {

Branch::Fit fit_after(const ChainPosition& expected, const Seal& seal, const PublicKeyFile& signer) {
  const Link link = link_between(expected, seal, signer);
  // A discontinuity inside a hole can explain any jump forward.
  if (seal.number > expected.number) {
    return link == Link::kGoesBack ? Branch::Fit::kContradicts : Branch::Fit::kAfterHole;
  }
  return link == Link::kUnbroken || link == Link::kDiscontinuity ? Branch::Fit::kAdjoins
                                                                 : Branch::Fit::kContradicts;
}

}  // namespace

Branch::Fit Branch::fit(const Arrival& arrival) {
  const Seal& seal = arrival.parcel.seal();
  if (end_ && seal.number == end_->position.number && seal.key == end_->key)
    return fit_after(end_->position, seal, arrival.key->file());
  return fit_among_neighbours(arrival);
}

Branch::Fit Branch::fit_among_neighbours(const Arrival& arrival) {
  const Seal& seal = arrival.parcel.seal();
  const PublicKeyFile& signer = arrival.key->file();
  Fit with_next = Fit::kAfterHole;
  if (std::optional<SealRow> next = queries().oldest_seal(seal.number)) {
    const PublicKeyFile its_signer = name_key(*next);
    if (next->seal.number == seal.number)
      return next->seal.hash() == arrival.hash ? Fit::kHeld : Fit::kContradicts;
    with_next = fit_after(ChainPosition::after(seal, arrival.hash), next->seal, its_signer);
  }

  const std::optional<PublicKeyFile> in_force = queries().key_for(seal.period);
  const bool key_was_replaced = in_force && in_force->first_period() <= seal.period &&
                                in_force->first_period() >= signer.first_period() &&
                                in_force->identity() != seal.key;
  ChainPosition expected;
  if (std::optional<SealRow> previous = queries().newest_seal(seal.number - 1)) {
    name_key(*previous);
    expected = ChainPosition::after(previous->seal, previous->seal.hash());
  }
  const Fit with_previous = fit_after(expected, seal, signer);
  if (key_was_replaced || std::min(with_previous, with_next) == Fit::kContradicts) return Fit::kContradicts;
  return std::max(with_previous, with_next);
}

// Damage to our own file must not read as a host's fork.
PublicKeyFile Branch::name_key(SealRow& row) {
  std::optional<PublicKeyFile> key = row.sound ? queries().key_for(row.seal.period) : std::nullopt;
  if (!key) throw Error("{}: seal {} or its key is damaged", store_.database().file(), row.seal.number);
  row.seal.log = key->log();
  row.seal.key = key->identity();
  return std::move(*key);
}

bool Branch::add(const Arrival& arrival, std::span<const KeyRow> lineage) {
  const Seal& seal = arrival.parcel.seal();
  if (!transaction_) transaction_.emplace(store_.database());
  if (!append_batch(store_, arrival.parcel.batch, arrival.parcel.blocks)) return false;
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
  if (is_last && !seal.extensions.successor) end_ = {ChainPosition::after(seal, arrival.hash), seal.key};
  return true;
}

void Branch::commit() {
  if (transaction_) transaction_->commit();
  transaction_.reset();
}

std::optional<SealRow> Branch::last_closing_seal() {
  if (!last_closing_) last_closing_ = queries().seal(last_closing_seal_number(store_.database()));
  return last_closing_;
}

}  // namespace ratchetlog::mirror
