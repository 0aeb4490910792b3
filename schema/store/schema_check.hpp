// Whether a file is a store, and whether its schema is the expected one.
#pragma once

#include <string>
#include <vector>

#include "schema/source/log_source.hpp"
#include "schema/store/sqlite.hpp"
#include "schema/store/tables.hpp"

namespace ratchetlog {

// By which table of records the file has.
Layout layout_of(Database& database);

// Throws Error for another program's database or a newer format, and SqliteError for a damaged one.
SchemaCheck check_schema(Database& database);

}  // namespace ratchetlog
