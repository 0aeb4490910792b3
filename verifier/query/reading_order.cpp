#include "verifier/query/reading_order.hpp"

namespace ratchetlog {
namespace {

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

void read_backwards(Verification& verification, const Scope& scope, std::int64_t expected,
                    const LineMaker& make_line,
                    const std::function<bool(std::int64_t seq, std::string_view)>& take) {
  std::vector<RowSpan> places = places_of(verification, scope);
  std::ranges::reverse(places);
  std::int64_t length = std::clamp<std::int64_t>(expected, 1, kLongestStretch);
  for (const RowSpan place : places) {
    for (std::int64_t last = place.last; last >= place.first;) {
      Scope stretch = scope;
      stretch.seqs = {std::max(place.first, last - length + 1), last};
      std::deque<std::pair<std::int64_t, std::string>> lines;
      std::size_t bytes = 0;
      std::int64_t kept_from = stretch.seqs.first;
      bool is_empty = true;
      const auto keep = [&](const Entry& entry) {
        is_empty = false;
        std::string line;
        make_line(line, entry);
        if (line.empty()) return;
        bytes += lines.emplace_back(entry.seq, std::move(line)).second.size();
        // What does not fit is left for the next stretch.
        for (; bytes > kStretchBytes && lines.front().first < last; lines.pop_front()) {
          bytes -= lines.front().second.size();
          kept_from = lines.front().first + 1;
        }
      };
      verification.check(stretch, keep);
      for (; !lines.empty(); lines.pop_back()) {
        if (!take(lines.back().first, lines.back().second)) return;
      }
      last = kept_from - 1;
      // Record numbers can jump, by any amount.
      length = std::min(4 * std::min(length, kMaxOrdinal / 4), is_empty ? kMaxOrdinal : kLongestStretch);
    }
  }
  if (scope.times == RowSpan() && !places.empty() &&
      places.back().first > std::max<std::int64_t>(scope.seqs.first, 0)) {
    verification.check({.seqs = {scope.seqs.first, places.back().first - 1}}, {});
  }
}

}  // namespace ratchetlog
