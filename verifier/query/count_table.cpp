#include "verifier/query/count_table.hpp"

#include <algorithm>

#include "verifier/output/table.hpp"

namespace ratchetlog {
namespace {

struct CountRow {
  std::string_view bucket;
  std::int64_t count;
  const std::vector<std::string>* values;
};

std::vector<CountRow> rows_in_order(const std::vector<CountKey>& keys, const Counts& counts,
                                    std::optional<std::int64_t> limit) {
  const auto time = static_cast<std::size_t>(std::ranges::find(keys, CountKey::Kind::kTime, &CountKey::kind) -
                                             keys.begin());
  std::vector<CountRow> rows;
  rows.reserve(counts.size());
  for (const auto& [values, count] : counts)
    rows.push_back({time < keys.size() ? std::string_view(values[time]) : "", count, &values});
  std::ranges::stable_sort(rows, {}, [](const CountRow& row) { return std::pair(row.bucket, -row.count); });
  if (!limit) return rows;

  if (keys.size() == 1 && time == 0) return {rows.end() - std::min(*limit, std::ssize(rows)), rows.end()};
  std::vector<CountRow> kept;
  std::int64_t rank = 0;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    rank = index > 0 && rows[index].bucket == rows[index - 1].bucket ? rank + 1 : 0;
    if (rank < *limit) kept.push_back(rows[index]);
  }
  return kept;
}

}  // namespace

void print_count_table(ResultBuffer& output, std::string_view form, const std::vector<CountKey>& keys,
                       const Counts& counts, std::optional<std::int64_t> limit, bool is_reversed) {
  std::vector<CountRow> rows = rows_in_order(keys, counts, limit);
  const std::vector<std::string> no_values;
  if (keys.empty() && rows.empty()) rows.push_back({"", 0, &no_values});
  if (is_reversed) std::ranges::reverse(rows);

  std::vector<std::string> names{"count"};
  for (const CountKey& key : keys) names.push_back(key.name == "count" ? "field:count" : key.name);
  TableWriter table(output,
                    form == "json"  ? TableForm::kJson
                    : form == "csv" ? TableForm::kCsv
                                    : TableForm::kBareColumns,
                    names);
  for (const CountRow& row : rows) {
    const std::string count = std::to_string(row.count);
    std::vector<Cell> cells{{Cell::Kind::kNumber, count}};
    for (std::size_t index = 0; index < keys.size(); ++index) {
      const std::string& value = (*row.values)[index];
      cells.push_back({value.empty()             ? Cell::Kind::kNull
                       : keys[index].is_number() ? Cell::Kind::kNumber
                                                 : Cell::Kind::kText,
                       value});
    }
    table.add(cells);
  }
  table.finish();
}

}  // namespace ratchetlog
