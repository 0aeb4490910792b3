#include "verifier/sql/scans.hpp"

#include <utility>

namespace ratchetlog {
namespace {

constexpr int kScansBeforeRemembering = 3;
constexpr std::size_t kMostBytesRemembered = 256 << 20;

}  // namespace

TableScan::TableScan(ScanContext& context, const std::vector<SqlCondition>& conditions, bool has_limit)
    : context_(&context) {
  SearchControl control = context.control;
  control.checks_structure = !has_limit;
  search_ =
      std::make_unique<Search>(context.logs, narrowed(context.selection, conditions, context.logs), control);
}

const KeptEntry* TableScan::next() {
  if (search_) return search_->next();
  return remembered_ && place_ < remembered_->size() ? &(*remembered_)[place_++] : nullptr;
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
  scans_ = std::min(scans_ + 1, kScansBeforeRemembering + 1);
  if (scans_ > kScansBeforeRemembering && !remembered_ && !is_too_large_) remember(context);
  return remembered_ ? TableScan(remembered_) : TableScan(context, last_, has_limit_ || scans_ > 1);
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
  remembered_ = std::make_shared<const std::deque<KeptEntry>>(std::move(rows));
  bytes_ = bytes;
  context.bytes_remembered += bytes;
}

void ScanPlan::forget(ScanContext& context) {
  remembered_.reset();
  context.bytes_remembered -= std::exchange(bytes_, 0);
}

}  // namespace ratchetlog
