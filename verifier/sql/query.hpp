// One query over the table `entries`. Its connection has no file, and refuses all but reading.
#pragma once

#include <sqlite3.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "verifier/output/table.hpp"
#include "verifier/sql/entries_table.hpp"

namespace ratchetlog {

class SqlQuery {
 public:
  // `entries` must outlive this, and has its outcome whole only after this is destroyed. Throws Error unless
  // the text is one query.
  SqlQuery(EntriesTable& entries, const std::string& text);

  // No two are alike.
  const std::vector<std::string>& column_names() const { return names_; }

  // Valid until the next call, and empty at the end. Throws Error.
  std::span<const Cell> next_row();

 private:
  void restrict_connection();
  void prepare(const std::string& text);
  [[noreturn]] void fail() const;

  EntriesTable& entries_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)> database_{nullptr, sqlite3_close_v2};
  std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> statement_{nullptr, sqlite3_finalize};
  std::vector<std::string> names_;
  std::vector<Cell> cells_;
  std::vector<std::string> spelt_;
};

}  // namespace ratchetlog
