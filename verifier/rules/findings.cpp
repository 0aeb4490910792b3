#include "verifier/rules/findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace ratchetlog {
namespace {

// One damaged stretch can give findings of a few kinds in turn.
constexpr std::ptrdiff_t kMergeWindow = 8;

bool runs_into(const std::optional<RowSpan>& earlier, const std::optional<RowSpan>& later) {
  return earlier && later && earlier->first <= later->first &&
         (later->first <= earlier->last || later->first - 1 == earlier->last);
}

void widen(std::optional<RowSpan>& span, const std::optional<RowSpan>& other) {
  if (!other) return;
  span = span ? RowSpan{std::min(span->first, other->first), std::max(span->last, other->last)} : *other;
}

bool continues(const Finding& earlier, const Finding& later) {
  if (earlier.fault != later.fault || earlier.why != later.why || earlier.store != later.store) return false;
  if (earlier.records && later.records) return runs_into(earlier.records, later.records);
  return runs_into(earlier.seals, later.seals) ||
         (earlier.records == later.records && earlier.seals == later.seals);
}

}  // namespace

std::string_view name_of(Fault fault) {
  static constexpr std::array<std::string_view, 14> kNames{
      "altered",  "missing", "inserted", "bad-seal",  "period-gap", "truncated", "discontinuity",
      "rollback", "fork",    "schema",   "wrong-key", "bad-prune",  "unvouched", "step-key"};
  return kNames.at(static_cast<std::size_t>(fault));
}

std::string describe(std::string_view noun, RowSpan span) {
  return span.first == span.last ? fmt::format("{} {}", noun, span.first)
                                 : fmt::format("{}s {}-{}", noun, span.first, span.last);
}

std::string Finding::message() const {
  std::string place = records ? describe("record", *records) : "";
  if (seals) place += records ? fmt::format(" ({})", describe("seal", *seals)) : describe("seal", *seals);
  if (!store.empty()) place += place.empty() ? store : " in " + store;
  return place.empty() ? why : fmt::format("{}: {}", place, why);
}

void Findings::settle() {
  for (const auto& finish : std::exchange(awaited_, {})) finish();
}

void Findings::add(Finding finding) {
  settle();
  const bool is_local = finding.fault == Fault::kAltered || finding.fault == Fault::kMissing ||
                        finding.fault == Fault::kInserted || finding.fault == Fault::kBadPrune;
  if (is_local && finding.records && !finding.records->overlaps(of_interest_)) return;
  ++added_;

  const auto recent_end = list_.rbegin() + std::min(std::ssize(list_), kMergeWindow);
  auto into =
      std::find_if(list_.rbegin(), recent_end, [&](const Finding& each) { return continues(each, finding); });
  if (into == recent_end) {
    if (list_.size() < kMaxListed) return list_.push_back(std::move(finding));

    const auto overflow_end = list_.rend() - kMaxListed;
    into = std::find_if(list_.rbegin(), overflow_end,
                        [&](const Finding& each) { return each.fault == finding.fault; });
    if (into == overflow_end) {
      finding.why = "more findings of this kind lie in this range than can be listed";
      finding.store.clear();
      return list_.push_back(std::move(finding));
    }
  }
  widen(into->records, finding.records);
  widen(into->seals, finding.seals);
}

}  // namespace ratchetlog
