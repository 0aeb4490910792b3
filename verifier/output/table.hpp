// Rows of values, for people or for programs. Whatever a value holds, a row is one line that cannot steer a
// terminal or start a formula.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "verifier/output/result.hpp"

namespace ratchetlog {

struct Cell {
  // kNumber requires a number as JSON spells it. kObject is text that is shown as an object if it is one.
  enum class Kind { kNull, kNumber, kText, kObject };

  Kind kind = Kind::kNull;
  std::string_view text;
};

enum class TableForm { kColumns, kBareColumns, kJson, kCsv };

// Appends "name":value.
void append_json_member(std::string& out, std::string_view name, const Cell& cell);

class TableWriter {
 public:
  // kColumns and kCsv start with the names.
  TableWriter(ResultBuffer& output, TableForm form, std::vector<std::string> names);

  // Requires a cell for each name.
  void add(std::span<const Cell> row);
  void finish();

 private:
  struct ShownCell {
    std::string text;
    bool is_number;
  };

  void print_held_rows();

  ResultBuffer& output_;
  TableForm form_;
  std::vector<std::string> names_;
  std::vector<std::vector<ShownCell>> held_;  // The first rows settle the widths of the columns.
  std::size_t bytes_held_ = 0;
  std::vector<std::size_t> widths_;
};

}  // namespace ratchetlog
