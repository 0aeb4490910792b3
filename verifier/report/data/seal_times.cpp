#include "verifier/report/data/seal_times.hpp"

#include <utility>

namespace ratchetlog {
namespace {

constexpr std::size_t kMaxMarks = 8192;
constexpr std::size_t kMaxPins = kMaxMarks / 4;

}  // namespace

void SealTimes::add(const Seal& seal, TimeSpan times) {
  // The last two are always there to be pinned. The one before them stays only if it is a stride further on.
  if (marks_.size() >= 3) {
    const auto leaving = marks_.end() - 2;
    if (!leaving->pinned && leaving->seals.first - (leaving - 1)->seals.first < stride_)
      marks_.erase(leaving);
  }
  if (marks_.size() >= kMaxMarks) thin_out();
  marks_.push_back(
      {RowSpan::only(seal.number), RowSpan::only(seal.period), {seal.first_seq, seal.end_seq() - 1}, times});
}

void SealTimes::thin_out() {
  std::vector<Mark> kept;
  for (std::size_t i = 0; i < marks_.size(); ++i) {
    if (i % 2 == 0 || marks_[i].pinned || i + 1 == marks_.size()) kept.push_back(marks_[i]);
  }
  marks_ = std::move(kept);
  stride_ = std::min(2 * stride_, kMaxOrdinal);
}

void SealTimes::pin() {
  for (std::size_t back = 1; back <= 2 && back <= marks_.size() && pins_ < kMaxPins; ++back) {
    if (!std::exchange(marks_[marks_.size() - back].pinned, true)) ++pins_;
  }
}

// Scans, because a thief's seals need not be in the order of their records or periods.
TimeSpan SealTimes::times_around(RowSpan wanted, RowSpan Mark::*numbers) const {
  auto first =
      std::ranges::find_if(marks_, [&](const Mark& mark) { return (mark.*numbers).last >= wanted.first; });
  auto last = std::find_if(first, marks_.end(), [&](const Mark& mark) {
    return (mark.*numbers).last >= wanted.last || (mark.*numbers).first > wanted.last;
  });
  if (last == marks_.end()) --last;
  if (first != marks_.end() && ((*first).*numbers).first <= wanted.first)
    return first->times.joined(last->times);

  if (first != marks_.begin()) --first;
  return TimeSpan::between(first->times.to, last->times.to);
}

std::optional<TimeSpan> SealTimes::times_of(const Finding& finding) const {
  if (marks_.empty()) return std::nullopt;
  if (finding.fault == Fault::kTruncated || finding.fault == Fault::kRollback) {
    return TimeSpan{marks_.back().times.to, marks_.back().times.to};
  }
  if (finding.seals) return times_around(*finding.seals, &Mark::seals);
  if (finding.records) return times_around(*finding.records, &Mark::records);
  if (finding.fault == Fault::kPeriodGap && finding.period) {
    // The closing seal belongs between its period's last seal and the next period's first.
    const auto next =
        std::ranges::find_if(marks_, [&](const Mark& mark) { return mark.periods.first > *finding.period; });
    if (next == marks_.end()) return marks_.back().times;
    return TimeSpan::between((next == marks_.begin() ? next : next - 1)->times.to, next->times.from);
  }
  return std::nullopt;
}

}  // namespace ratchetlog
