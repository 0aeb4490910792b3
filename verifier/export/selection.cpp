#include "verifier/export/selection.hpp"

#include "schema/store/slice/copy.hpp"

namespace ratchetlog {
namespace {

// Slices that are taken one after another must join, whatever was sealed in between. So a closing seal goes
// with the records on both sides of it, and a batch with all the time until it was sealed.
bool is_selected(const Scope& range, const Seal& seal) {
  if (seal.closes())
    return range.seqs.overlaps({seal.first_seq - 1, seal.first_seq}) && range.times.contains(seal.sealed_at);
  return range.seqs.overlaps({seal.first_seq, seal.end_seq() - 1}) &&
         range.times.overlaps({seal.earliest, seal.is_timely() ? seal.sealed_at : seal.latest});
}

struct SelectedSeals {
  std::optional<Seal> first;
  std::optional<Seal> last;
  std::optional<Seal> first_batch;
  std::optional<Seal> after_prune;  // The first seal after the last gap that pruning has left.

  void add(const Seal& seal) {
    if (!first) first = seal;
    if (!seal.closes() && !first_batch) first_batch = seal;
    last = seal;
  }
};

bool may_hold_range(const Scope& range, const Seal& earlier, const Seal& later) {
  return later.first_seq > range.seqs.first && earlier.end_seq() <= range.seqs.last &&
         !range.is_not_between(earlier, later);
}

// A copy would leave these out without a trace.
void refuse_unsealed_records(const Report& report, RowSpan seqs) {
  for (const Finding& finding : report.findings.list()) {
    if (finding.fault == Fault::kInserted && finding.records && finding.records->overlaps(seqs))
      throw DamagedSlice("{}", finding.message());
  }
}

}  // namespace

ExportSelection select_seals(Request request, const Scope& range, RowSpan stored, std::int64_t pruned_before,
                             const sign::Registry& registry) {
  request.scope = range;
  request.scope.reads_records = false;
  if (range.seqs.first > 0) --request.scope.seqs.first;

  SelectedSeals selected;
  std::optional<Seal> before;
  const Report report = verify(request, registry, {}, [&](const Seal& seal) {
    if (!before && seal.number > stored.first && range.seqs.first < seal.first_seq)
      throw DamagedSlice("the seals before seal {} are not authentic", seal.number);
    const bool follows_gap = seal.number > (before ? before->number + 1 : 0);
    if (follows_gap && seal.period < pruned_before) {
      selected.after_prune = seal;
    } else if (follows_gap && before && may_hold_range(range, *before, seal)) {
      // What is gone or forged may have been in the range, so the copy has to cross the gap.
      selected.add(*before);
      selected.add(seal);
    }
    if (is_selected(range, seal)) selected.add(seal);
    before = seal;
  });
  if (!before) throw DamagedSlice("no seal is authentic");
  if (before->number < stored.last && range.seqs.last >= before->end_seq())
    throw DamagedSlice("the seals after seal {} are not authentic", before->number);
  if (!selected.first) throw Error("nothing in the stores lies in that range");

  ExportSelection selection{.seals = {selected.first->number, selected.last->number},
                            .seqs = {selected.first->first_seq, selected.last->end_seq() - 1}};
  refuse_unsealed_records(
      report, {std::min(selection.seqs.first, range.times == RowSpan() ? range.seqs.first : kMaxOrdinal),
               std::max(selection.seqs.last, selected.last->number == before->number ? range.seqs.last : 0)});
  for (const Hole& hole : report.holes) {
    if (!hole.records.overlaps(range.seqs)) continue;
    if (selected.first_batch && hole.records.first > selected.first_batch->first_seq &&
        hole.records.first <= selection.seqs.last) {
      throw Error(
          "{} were pruned, and are in none of the stores; pass their archive too, or export around them",
          describe("record", hole.records));
    }
    selection.holes.push_back(hole);
  }

  // The closing seals of pruned periods verify only together with a seal that announces the prune. From the
  // first batch that an archive holds, nothing may be absent.
  std::optional<Seal>& after_prune = selected.after_prune;
  if (after_prune && selected.first_batch && selected.first_batch->number < after_prune->number)
    after_prune = selected.first_batch;
  if (after_prune && after_prune->number > selection.seals.first) {
    selection.unbroken_from = after_prune->number;
    if (selected.last->extensions.pruned_before <= after_prune->period)
      selection.seals.first = after_prune->number;
    if (selection.seals.first > selection.seals.last) throw Error("that range has been pruned");
  }
  return selection;
}

}  // namespace ratchetlog
