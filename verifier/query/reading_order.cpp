#include "verifier/query/reading_order.hpp"

#include "verifier/query/kept_entry.hpp"

namespace ratchetlog {
namespace {

constexpr std::int64_t kFirstStretch = 1024;
constexpr std::int64_t kLongestStretch = 65536;
constexpr std::size_t kStretchBytes = 16 << 20;

// Where the scope's records can lie. For a time window that takes a look at the seals.
std::vector<RowSpan> places_of(Verification& verification, const Scope& scope) {
  std::vector<RowSpan> places;
  const auto add = [&](RowSpan seqs) {
    seqs = {std::max(seqs.first, scope.seqs.first), std::min(seqs.last, scope.seqs.last)};
    if (seqs.first > seqs.last) return;
    const bool is_near_last = !places.empty() && seqs.first - places.back().last < kLongestStretch;
    is_near_last ? void(places.back().last = seqs.last) : places.push_back(seqs);
  };
  Scope seals_only = scope;
  seals_only.reads_records = false;
  if (scope.times != RowSpan()) {
    verification.check(seals_only, {}, [&](const Seal& seal) {
      if (scope.touches(seal)) add({seal.first_seq, seal.end_seq() - 1});
    });
    return places;
  }

  std::optional<RowSpan> stored = verification.seqs();
  if (stored) add({std::max<std::int64_t>(stored->first, 0), std::min(stored->last, kMaxOrdinal)});
  // What should come after the stored records is checked first: it may have been cut off.
  Scope beyond = scope;
  if (!places.empty()) beyond.seqs.first = places.back().last + 1;
  if (beyond.seqs.first <= beyond.seqs.last) verification.check(beyond, {});
  return places;
}

}  // namespace

void read_backwards(Verification& verification, const Scope& scope, std::optional<std::int64_t> limit,
                    const StretchReader& read, const FoundSink& sink) {
  std::vector<RowSpan> places = places_of(verification, scope);
  std::ranges::reverse(places);
  std::int64_t length = std::clamp<std::int64_t>(limit.value_or(kFirstStretch), 1, kLongestStretch);
  std::int64_t taken = 0;
  for (const RowSpan place : places) {
    for (std::int64_t last = place.last; last >= place.first;) {
      Scope stretch = scope;
      stretch.seqs = {std::max(place.first, last - length + 1), last};
      std::deque<KeptEntry> kept;
      std::size_t bytes = 0;
      std::int64_t kept_from = stretch.seqs.first;
      read(stretch, [&](const FoundEntry& entry) {
        bytes += kept.emplace_back(entry).memory();
        // What does not fit is left for the next stretch.
        for (; bytes > kStretchBytes && kept.front().view().seq < last; kept.pop_front()) {
          bytes -= kept.front().memory();
          kept_from = kept.front().view().seq + 1;
        }
      });
      // Record numbers can jump, by any amount, and matches can be as far apart.
      length = kept.empty() ? 4 * std::min(length, kMaxOrdinal / 4)
                            : std::min(4 * std::min(length, kLongestStretch), kLongestStretch);
      for (; !kept.empty() && taken != limit; kept.pop_back(), ++taken) sink(kept.back().view());
      if (taken == limit) return;
      last = kept_from - 1;
    }
  }
  if (scope.times == RowSpan() && !places.empty() &&
      places.back().first > std::max<std::int64_t>(scope.seqs.first, 0)) {
    verification.check({.seqs = {scope.seqs.first, places.back().first - 1}}, {});
  }
}

}  // namespace ratchetlog
