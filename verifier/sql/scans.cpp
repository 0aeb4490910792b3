#include "verifier/sql/scans.hpp"

#include <algorithm>
#include <utility>

namespace ratchetlog {
namespace {

constexpr int kScansBeforeRemembering = 3;
constexpr std::size_t kMostBytesRemembered = 256 << 20;

std::int64_t seq_of_row(const KeptEntry& row) { return row.view().seq; }

// As in '2026-03-04 14:00', which is also what SQLite's datetime() gives.
bool has_time_with_space(const SqlCondition& condition) {
  const auto has_space = [](const SqlCondition::Value& value) {
    const auto* text = std::get_if<std::string>(&value);
    return text != nullptr && text->find(' ') != std::string::npos;
  };
  return (condition.column == Member::kReceivedAt || condition.column == Member::kEventTime) &&
         std::ranges::any_of(condition.values, has_space);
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
  if (search_) return search_->next();
  return place_ < end_ ? &(*remembered_)[place_++] : nullptr;
}

void TableScan::finish() {
  if (const std::unique_ptr<Search> search = std::move(search_)) search->report_to(context_->outcome);
}

TableScan ScanPlan::start(ScanContext& context, std::vector<SqlCondition> conditions) {
  for (std::size_t index = 0; index < conditions.size() && scans_ > 0; ++index) {
    if (varies_[index] || conditions[index] == last_[index]) continue;
    varies_[index] = true;
    forget(context);
  }
  last_ = std::move(conditions);
  if (std::ranges::any_of(last_, has_time_with_space) && !std::exchange(context.has_warned_of_space, true)) {
    fmt::print(stderr,
               "ratchetlog: Times compare as text, and have a T where this query has a space, so the answer "
               "may be wrong. Write instant('2026-03-04 14:00').\n");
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
