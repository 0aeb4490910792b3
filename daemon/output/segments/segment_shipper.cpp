#include "daemon/output/segments/segment_shipper.hpp"

#include <algorithm>

namespace ratchetlog::output {
namespace {

// A seal that is forgotten may be sent a second time for nothing.
constexpr std::int64_t kAttestedSealsRemembered = 16'384;

}  // namespace

std::int64_t SegmentShipper::ship(const Round& round, const Listener& listener,
                                  const std::atomic<bool>& cancelled) {
  const RowSpan& seals = round.seals;
  SegmentCutter cutter(store_, cancelled);
  std::int64_t next = std::min(seals.first, sink_->prepare(cutter.log(), cancelled).value_or(seals.first));
  for (const std::int64_t seal : round.attested) {
    if (seal < next) add_attestations(cutter, seal, cancelled);
  }

  for (auto first = cutter.first_from(next); first && *first <= seals.last; first = cutter.first_from(next)) {
    // Read before the segment is, so that what arrives in between counts as not shipped.
    const auto lengths = cutter.attestation_lengths({*first, seals.last}, kAttestedSealsRemembered);
    std::optional<OutgoingSegment> segment = cutter.cut({*first, seals.last});
    next = (segment ? segment->seals.last : *first) + 1;
    if (segment) {
      sink_->put(std::move(*segment), cancelled);
    } else if (cutter.first_from(*first) == first) {
      listener.on_problem(
          fmt::format("seal {} is damaged and was not shipped; run 'ratchetlog verify'", *first));
    }
    shipped_lengths_.insert(lengths.begin(), lengths.lower_bound(next));
    while (std::ssize(shipped_lengths_) > kAttestedSealsRemembered)
      shipped_lengths_.erase(shipped_lengths_.begin());
    listener.on_shipped_before(next);
  }
  return next;
}

void SegmentShipper::add_attestations(SegmentCutter& cutter, std::int64_t seal,
                                      const std::atomic<bool>& cancelled) {
  const auto shipped = shipped_lengths_.find(seal);
  if (shipped != shipped_lengths_.end() &&
      shipped->second == cutter.attestation_lengths(RowSpan::only(seal), 1)[seal]) {
    return;
  }
  std::optional<OutgoingSegment> addition = cutter.cut(RowSpan::only(seal));
  if (!addition) return;
  addition->is_addition = true;
  sink_->put(std::move(*addition), cancelled);
}

}  // namespace ratchetlog::output
