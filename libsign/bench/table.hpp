#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "libsign/bench/timing.hpp"

namespace ratchetlog::sign::bench {

using Table = std::vector<std::vector<std::string>>;

enum class Bound { kUnder, kAtLeast };

// A row under "ratio", "measured" and "target".
inline void add_target(Table& table, const std::string& what, double ratio, Bound bound, double limit) {
  const bool at_least = bound == Bound::kAtLeast;
  table.push_back({what, fmt::format("{:.2f}", ratio),
                   fmt::format("{} {:g}", at_least ? "at least" : "under", limit),
                   (at_least ? ratio >= limit : ratio < limit) ? "met" : "MISSED"});
}

// A row under "ratio", "paper" and "here".
inline void add_comparison(Table& table, const std::string& what, std::optional<double> paper, double ours) {
  const auto shown = [](double ratio) { return fmt::format("{:.{}f}", ratio, ratio < 1 ? 2 : 1); };
  table.push_back({what, paper ? shown(*paper) : "-", shown(ours)});
}

// The first `text_columns` are aligned left, and the rest right.
inline void print_table(const Table& rows, std::size_t text_columns = 1) {
  show_activity("");
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - row[i].size(), ' ');
      line += (i < text_columns ? row[i] + padding : padding + row[i]) + "  ";
    }
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

}  // namespace ratchetlog::sign::bench
