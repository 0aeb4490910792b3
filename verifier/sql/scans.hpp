// Passes over the logs, as a query asks for them.
#pragma once

#include <memory>
#include <vector>

#include "verifier/query/search.hpp"
#include "verifier/sql/conditions.hpp"

namespace ratchetlog {

// What the scans of one query share.
struct ScanContext {
  const LogSet& logs;
  Selection selection;  // From the command line.
  SearchControl control;
  SearchOutcome outcome{logs};
  std::size_t bytes_remembered = 0;
  bool has_warned_of_time = false;
  bool has_stopped_early = false;  // Some scan did, as LIMIT makes it.
};

// The rows of one pass, from the logs or from memory.
class TableScan {
 public:
  TableScan(ScanContext& context, const std::vector<SqlCondition>& conditions, bool has_limit);
  // Requires, unless it wants all numbers, that the rows are in the order of theirs.
  TableScan(std::shared_ptr<const std::deque<KeptEntry>> remembered, RowSpan seqs);

  // Valid until the next call, and null at the end.
  const KeptEntry* next();

  // Adds what it has found wrong to the outcome. Call it once, however far it has come.
  void finish();

 private:
  ScanContext* context_ = nullptr;
  std::unique_ptr<Search> search_;
  std::shared_ptr<const std::deque<KeptEntry>> remembered_;
  std::size_t place_ = 0;
  std::size_t end_ = 0;
  bool has_ended_ = false;
};

// One use of the table in a query. In a join or a subquery it is scanned again for each outer row, and
// checking the logs as often would never end. So after a few scans it remembers the rows that the unchanging
// conditions select, if they fit in memory.
class ScanPlan {
 public:
  ScanPlan(std::vector<SqlCondition> conditions, bool has_limit)
      : last_(std::move(conditions)), has_limit_(has_limit) {}

  // Without their values, or with those of the last scan.
  const std::vector<SqlCondition>& conditions() const { return last_; }

  TableScan start(ScanContext& context, std::vector<SqlCondition> conditions);

 private:
  void remember(ScanContext& context);
  void forget(ScanContext& context);

  std::vector<SqlCondition> last_;
  bool has_limit_;
  std::vector<bool> varies_ = std::vector<bool>(last_.size());
  int scans_ = 0;
  std::shared_ptr<const std::deque<KeptEntry>> remembered_;
  std::size_t bytes_ = 0;
  bool is_in_order_ = false;
  bool is_too_large_ = false;
};

}  // namespace ratchetlog
