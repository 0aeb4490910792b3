// Whether a file is a store, and whether its schema is the expected one.
#pragma once

#include <string>
#include <vector>

#include "schema/store/sqlite.hpp"
#include "schema/store/tables.hpp"

namespace ratchetlog {

struct SchemaCheck {
  std::vector<std::string> faults;  // Each finishes a sentence about the file.
  bool tables_readable = true;      // Every table is as expected, whatever else is not.
};

// By which table of records the file has.
Layout layout_of(Database& database);

// Throws Error for another program's database or a newer format, and SqliteError for a damaged one.
SchemaCheck check_schema(Database& database);

}  // namespace ratchetlog
