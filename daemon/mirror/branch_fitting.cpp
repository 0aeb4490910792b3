// Where a seal stands to those that a branch has, in its store or in its segments.
#include "daemon/mirror/branch.hpp"
#include "schema/base/file_io.hpp"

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

ChainPosition position_after(const std::optional<PackedHistory::Neighbour>& previous) {
  return previous ? ChainPosition::after(previous->seal, previous->seal.hash()) : ChainPosition();
}

}  // namespace

Branch::Fit Branch::fit(const Arrival& arrival) {
  const Seal& seal = arrival.parcel.seal();
  if (end_ && seal.number == end_->position.number && seal.key == end_->key)
    return fit_after(end_->position, seal, arrival.key->file());
  return fit_among_neighbours(arrival);
}

std::optional<PackedHistory::Neighbour> Branch::as_neighbour(std::optional<SealRow> row) {
  if (!row) return std::nullopt;
  PublicKeyFile signer = name_key(*row, queries(), file_.native());
  return PackedHistory::Neighbour{std::move(row->seal), std::move(signer)};
}

Branch::Fit Branch::fit_among_neighbours(const Arrival& arrival) {
  const Seal& seal = arrival.parcel.seal();
  const PublicKeyFile& signer = arrival.key->file();
  Fit with_next = Fit::kAfterHole;
  if (const auto next = as_neighbour(queries().oldest_seal(seal.number))) {
    if (next->seal.number == seal.number)
      return next->seal.hash() == arrival.hash ? Fit::kHeld : Fit::kContradicts;
    if (seal.number < packed_.end()) return fit_among_packed(arrival, *next);
    with_next = fit_after(ChainPosition::after(seal, arrival.hash), next->seal, next->signer);
  }

  const std::optional<PublicKeyFile> in_force = queries().key_for(seal.period);
  const bool key_was_replaced = in_force && in_force->first_period() <= seal.period &&
                                in_force->first_period() >= signer.first_period() &&
                                in_force->identity() != seal.key;
  const Fit with_previous =
      fit_after(position_after(as_neighbour(queries().newest_seal(seal.number - 1))), seal, signer);
  if (key_was_replaced || std::min(with_previous, with_next) == Fit::kContradicts) return Fit::kContradicts;
  return std::max(with_previous, with_next);
}

// A seal whose place has expired can still contradict what is left: an intruder's has too late a period.
Branch::Fit Branch::fit_among_packed(const Arrival& arrival, const PackedHistory::Neighbour& first_in_store) {
  const Seal& seal = arrival.parcel.seal();
  // Anyone can replay old seals, which should not cost the unpacking of a chunk each.
  if (!arrivals_) arrivals_.emplace(folder_of(file_));
  if (arrivals_->time_of(seal.log, seal.number, arrival.hash)) return Fit::kPassed;

  const PackedHistory::Neighbour next = packed_.first_seal_from(seal.number).value_or(first_in_store);
  if (next.seal.number == seal.number)
    return next.seal.hash() == arrival.hash ? Fit::kHeld : Fit::kContradicts;
  const Fit with_next = fit_after(ChainPosition::after(seal, arrival.hash), next.seal, next.signer);
  const std::optional<PackedHistory::Neighbour> previous = packed_.last_seal_up_to(seal.number - 1);
  const Fit with_previous = fit_after(position_after(previous), seal, arrival.key->file());
  if (std::min(with_previous, with_next) == Fit::kContradicts) return Fit::kContradicts;
  return previous ? Fit::kInPackedHole : Fit::kPassed;
}

}  // namespace ratchetlog::mirror
