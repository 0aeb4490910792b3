#include "verifier/sql/scans.hpp"

#include <algorithm>
#include <utility>

namespace ratchetlog {
namespace {

constexpr int kScansBeforeRemembering = 3;
constexpr std::size_t kMostBytesRemembered = 256 << 20;

std::int64_t seq_of_row(const KeptEntry& row) { return row.view().seq; }

// Only the start of a time as the columns have it compares rightly. That rules out '2026-03-04 14:00', which
// is what SQLite's datetime() gives, and '2026-03-04T14:00:00Z', which sorts after every time in its second.
bool is_misspelt_time(const SqlCondition::Value& value) {
  constexpr std::string_view kShape = "0000-00-00T00:00:00.000000Z";
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr) return std::holds_alternative<std::int64_t>(value);
  const auto [typed, wanted] = std::ranges::mismatch(*text, kShape, [](char one, char shape) {
    return shape == '0' ? one >= '0' && one <= '9' : one == shape;
  });
  if (typed == text->end()) return false;
  // SQLite bounds GLOB '2026-03-*' by raising the last character.
  const bool is_bound_of_glob =
      typed + 1 == text->end() && wanted != kShape.end() && *typed == (*wanted == '0' ? '9' : *wanted) + 1;
  return !is_bound_of_glob;
}

bool has_misspelt_time(const SqlCondition& condition) {
  return (condition.column == Member::kReceivedAt || condition.column == Member::kEventTime) &&
         std::ranges::any_of(condition.values, is_misspelt_time);
}

}  // namespace

TableScan::TableScan(ScanContext& context, const std::vector<SqlCondition>& conditions, bool has_limit)
    : context_(&context) {
  SearchControl control = context.control;
  control.checks_structure = !has_limit;
  search_ =
      std::make_unique<Search>(context.logs, narrowed(context.selection, conditions, context.logs), control);
}

TableScan::TableScan(std::shared_ptr<const std::deque<KeptEntry>> remembered, RowSpan seqs)
    : remembered_(std::move(remembered)) {
  const std::deque<KeptEntry>& rows = *remembered_;
  place_ =
      static_cast<std::size_t>(std::ranges::lower_bound(rows, seqs.first, {}, seq_of_row) - rows.begin());
  end_ = static_cast<std::size_t>(std::ranges::upper_bound(rows, seqs.last, {}, seq_of_row) - rows.begin());
}

const KeptEntry* TableScan::next() {
  if (!search_) return place_ < end_ ? &(*remembered_)[place_++] : nullptr;
  const KeptEntry* entry = search_->next();
  has_ended_ = entry == nullptr;
  return entry;
}

void TableScan::finish() {
  const std::unique_ptr<Search> search = std::move(search_);
  if (!search) return;
  if (!has_ended_) context_->has_stopped_early = true;
  search->report_to(context_->outcome);
}

TableScan ScanPlan::start(ScanContext& context, std::vector<SqlCondition> conditions) {
  for (std::size_t index = 0; index < conditions.size() && scans_ > 0; ++index) {
    if (varies_[index] || conditions[index] == last_[index]) continue;
    varies_[index] = true;
    forget(context);
  }
  last_ = std::move(conditions);
  if (std::ranges::any_of(last_, has_misspelt_time) && !std::exchange(context.has_warned_of_time, true)) {
    fmt::print(stderr,
               "ratchetlog: Times compare as text, in the form 2026-03-04T14:00:00.000000Z. This query has "
               "another form, so the answer may be wrong. Write instant('2026-03-04 14:00').\n");
  }
  scans_ = std::min(scans_ + 1, kScansBeforeRemembering + 1);
  if (scans_ > kScansBeforeRemembering && !remembered_ && !is_too_large_) remember(context);
  if (remembered_) return {remembered_, is_in_order_ ? seqs_allowed_by(last_) : RowSpan()};
  return {context, last_, has_limit_ || scans_ > 1};
}

void ScanPlan::remember(ScanContext& context) {
  std::vector<SqlCondition> unchanging;
  for (std::size_t index = 0; index < last_.size(); ++index) {
    if (!varies_[index]) unchanging.push_back(last_[index]);
  }
  std::deque<KeptEntry> rows;
  std::size_t bytes = 0;
  TableScan scan(context, unchanging, true);
  while (const KeptEntry* entry = is_too_large_ ? nullptr : scan.next()) {
    bytes += rows.emplace_back(entry->view()).memory();
    is_too_large_ = context.bytes_remembered + bytes > kMostBytesRemembered;
  }
  scan.finish();
  if (is_too_large_) {
    fmt::print(stderr,
               "ratchetlog: This query reads the log again for each row of a join or a subquery. It may be "
               "faster to select "
               "those rows once, by WITH name AS MATERIALIZED (...).\n");
    return;
  }
  is_in_order_ = std::ranges::is_sorted(rows, {}, seq_of_row);
  remembered_ = std::make_shared<const std::deque<KeptEntry>>(std::move(rows));
  bytes_ = bytes;
  context.bytes_remembered += bytes;
}

void ScanPlan::forget(ScanContext& context) {
  remembered_.reset();
  context.bytes_remembered -= std::exchange(bytes_, 0);
}

}  // namespace ratchetlog
