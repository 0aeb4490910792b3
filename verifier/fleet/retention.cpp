#include "verifier/fleet/retention.hpp"

#include <algorithm>

#include "verifier/rules/pinned_store.hpp"

namespace ratchetlog {

bool StoreSpans::follows(const StoreSpans& earlier) const {
  std::vector<RowSpan> expected = earlier.gaps;
  std::erase_if(expected, [&](RowSpan gap) { return gap.last < first_seq; });
  return first_seq >= earlier.first_seq && gaps == expected;
}

std::optional<StoreSpans> spans_of_stores(const Request& request) {
  std::vector<RowSpan> held;
  OpenStores open_stores(request.most_open_stores);
  for (const auto& name : request.stores) {
    Findings findings;
    PinnedStore pinned(request.open(name, &open_stores), false, findings);
    if (!pinned.readable()) return std::nullopt;
    const auto first = pinned.source().read([](LogQueries& store) { return store.first_seq(); });
    const auto last = pinned.end().last_seq;
    if (!first || !last) continue;
    if (*first < 0 || *last < *first || *last >= kMaxOrdinal) return std::nullopt;
    held.push_back({*first, *last});
  }
  if (held.empty()) return std::nullopt;

  std::ranges::sort(held, {}, &RowSpan::first);
  StoreSpans spans{.first_seq = held.front().first};
  std::int64_t end = spans.first_seq;
  for (const RowSpan each : held) {
    if (const auto gap = RowSpan::between(end, each.first)) spans.gaps.push_back(*gap);
    end = std::max(end, each.last + 1);
  }
  return spans;
}

void RetainedRecords::begin_at(const Seal& seal) {
  first_seq = seal.first_seq;
  oldest_at = seal.earliest;
  std::erase_if(holes, [&](const AbsentRecords& hole) { return hole.records.last < first_seq; });
  std::erase_if(samples, [&](const DatedRecord& each) { return each.seq < first_seq; });
}

// A date from a wrong clock would hold up all later samples.
void RetainedRecords::sample(const Seal& seal, Micros now) {
  if (seal.earliest < 0 || seal.earliest > now || seal.first_seq < first_seq) return;
  if (samples.empty() ||
      (seal.first_seq > samples.back().seq && seal.earliest - kDay >= samples.back().received_at))
    samples.push_back({seal.first_seq, seal.earliest});
}

bool RetainedRecords::has_record_before(std::int64_t seq, Micros time) const {
  return std::ranges::any_of(
      samples, [&](const DatedRecord& each) { return each.seq < seq && each.received_at > time; });
}

void RetainedRecords::add(const Report& report) {
  lacks_beginning = !report.starts_at_beginning;
  min_retention = report.keys.back().policy.min_retention;
  for (const Hole& hole : report.holes) {
    if (hole.records.last < first_seq) continue;
    if (holes.empty() || hole.records.first > holes.back().records.last + 1) {
      holes.push_back({{std::max(hole.records.first, first_seq), hole.records.last},
                       {hole.records.first <= first_seq ? oldest_at : hole.times.first, hole.times.last}});
    } else {
      holes.back().records.last = std::max(holes.back().records.last, hole.records.last);
      holes.back().times.last = std::max(holes.back().times.last, hole.times.last);
    }
  }
}

std::int64_t RetainedRecords::count(std::int64_t end_seq) const {
  std::int64_t total = end_seq - first_seq;
  for (const AbsentRecords& hole : holes) total -= hole.records.last - hole.records.first + 1;
  return total;
}

bool RetainedRecords::may_lack_records_since(Micros time) const {
  return (first_seq > 0 && oldest_at >= time) ||
         std::ranges::any_of(holes, [&](const AbsentRecords& hole) { return hole.times.last >= time; });
}

}  // namespace ratchetlog
