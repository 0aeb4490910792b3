// The functions that `ratchetlog sql` adds to SQLite's own.
#pragma once

#include <sqlite3.h>

namespace ratchetlog {

void add_sql_functions(sqlite3* database);

// word(text, word), which the table must name in order to learn of it as a condition.
void sql_word(sqlite3_context* context, int count, sqlite3_value** arguments);

}  // namespace ratchetlog
