// Turns the conditions of a query into a Selection. SQLite tests each row again, so a selection may let
// through too much, but must never leave out a row that the condition takes.
#pragma once

#include <sqlite3.h>

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "verifier/output/members.hpp"
#include "verifier/query/log_set.hpp"
#include "verifier/query/selection.hpp"

namespace ratchetlog {

// What SQLite calls the condition word(column, ...).
inline constexpr int kWordOperator = SQLITE_INDEX_CONSTRAINT_FUNCTION;

struct SqlCondition {
  using Value =
      std::variant<std::monostate, std::int64_t, std::string>;  // The first stands for any other type.

  Member column;
  int comparison;             // One of SQLITE_INDEX_CONSTRAINT_*.
  bool is_list = false;       // As in `host IN (...)`.
  std::vector<Value> values;  // One, unless it is a list.

  bool operator==(const SqlCondition&) const = default;
};

bool can_narrow_by(Member column, int comparison);

RowSpan seqs_allowed_by(const std::vector<SqlCondition>& conditions, RowSpan seqs = {});

Selection narrowed(Selection selection, const std::vector<SqlCondition>& conditions, const LogSet& logs);

}  // namespace ratchetlog
