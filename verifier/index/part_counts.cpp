#include "verifier/index/part_counts.hpp"

namespace ratchetlog::indexing {
namespace {

// One key's values in a part.
struct KeyColumn {
  struct Cell {
    std::uint32_t value;
    Posting posting;
  };

  std::vector<std::string> values;
  std::vector<Cell> cells;                                    // By value.
  std::array<std::uint32_t, kMostBlocksInPart> some_value{};  // For each block that has any.
  BlockSet has_any;
  BlockSet varies;
  BlockSet is_unknown;
};

KeyColumn read_column(const Part& part, const CountedTerms& key) {
  KeyColumn column;
  part.for_each_term(TermRange::starting_with(std::string(key.prefix)),
                     [&](std::string_view term, std::span<const Posting> postings) {
                       std::optional<std::string> text = key.value_of(term);
                       if (!text) {
                         for (const Posting posting : postings) column.is_unknown.set(posting.block);
                         return;
                       }
                       if (column.values.empty() || column.values.back() != *text)
                         column.values.push_back(*std::move(text));
                       const auto value = static_cast<std::uint32_t>(column.values.size() - 1);
                       for (const Posting posting : postings) {
                         column.cells.push_back({value, posting});
                         if (column.has_any[posting.block] && column.some_value[posting.block] != value)
                           column.varies[posting.block] = true;
                         column.has_any[posting.block] = true;
                         column.some_value[posting.block] = value;
                       }
                     });
  return column;
}

// With the varying key's value left empty.
using Row = std::vector<std::string>;

// Spreads `blocks`, in which only that key varies, over its values.
void add_by_value(const KeyColumn& column, std::size_t key, const BlockSet& blocks,
                  const std::vector<Row>& rows, CountsByValues& counts) {
  // Neighbouring blocks mostly agree in the other keys, and are then summed before the map is touched.
  std::vector<std::size_t> like(rows.size());
  for (std::size_t place = 0; place < rows.size(); ++place)
    like[place] = place > 0 && rows[place] == rows[place - 1] ? like[place - 1] : place;

  Row row;
  auto next = counts.end();
  for (auto cell = column.cells.begin(); cell != column.cells.end();) {
    const std::uint32_t value = cell->value;
    const std::size_t model = like[cell->posting.block];
    std::int64_t sum = 0;
    for (; cell != column.cells.end() && cell->value == value && like[cell->posting.block] == model; ++cell)
      sum += blocks[cell->posting.block] ? cell->posting.records : 0;
    if (sum == 0) continue;
    row = rows[model];
    row[key] = column.values[value];
    next = counts.try_emplace(next, row, 0);
    (next++)->second += sum;
  }
}

}  // namespace

BlockSet count_in_part(const Part& part, const std::vector<CountedTerms>& keys,
                       const std::vector<std::int64_t>& matches, CountsByValues& counts) {
  if (std::ranges::all_of(matches, std::logical_not())) return {};
  std::vector<KeyColumn> columns;
  columns.reserve(keys.size());
  for (const CountedTerms& key : keys) columns.push_back(read_column(part, key));

  BlockSet counted;
  std::vector<Row> rows(matches.size(), Row(keys.size()));
  for (std::size_t place = 0; place < matches.size(); ++place) {
    const auto is_unknown = [&](const KeyColumn& column) {
      return column.is_unknown[place] || !column.has_any[place];
    };
    const auto varying =
        std::ranges::count_if(columns, [&](const KeyColumn& column) { return column.varies[place]; });
    const bool all_match = matches[place] == part.header().blocks[place].records();
    if (matches[place] == 0 || varying > (all_match ? 1 : 0) || std::ranges::any_of(columns, is_unknown))
      continue;
    counted.set(place);
    for (std::size_t key = 0; key < keys.size(); ++key) {
      if (!columns[key].varies[place]) rows[place][key] = columns[key].values[columns[key].some_value[place]];
    }
    if (varying == 0) counts[rows[place]] += matches[place];
  }
  for (std::size_t key = 0; key < keys.size(); ++key)
    add_by_value(columns[key], key, counted & columns[key].varies, rows, counts);
  return counted;
}

}  // namespace ratchetlog::indexing
