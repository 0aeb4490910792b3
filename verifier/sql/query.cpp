#include "verifier/sql/query.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "schema/base/escape.hpp"
#include "verifier/sql/functions.hpp"
#include "verifier/sql/values.hpp"

namespace ratchetlog {
namespace {

constexpr std::string_view kOnlyReading = "only a query is allowed, which starts with SELECT, WITH or VALUES";

// SQLite asks to update its list of tables when a virtual one is first used, and then does not.
int authorise(void*, int action, const char* table, const char* name, const char*, const char*) {
  if (action == SQLITE_FUNCTION) {
    const bool is_unsafe =
        sqlite3_stricmp(name, "load_extension") == 0 || sqlite3_stricmp(name, "fts3_tokenizer") == 0;
    return is_unsafe ? SQLITE_DENY : SQLITE_OK;
  }
  if (action == SQLITE_UPDATE && std::string_view(table) == "sqlite_master") return SQLITE_IGNORE;
  return action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE ? SQLITE_OK
                                                                                        : SQLITE_DENY;
}

// The stores are read within the same limit on SQLite's memory, and running out there looks like damage. So a
// query must stop well short of it.
constexpr int kLongestValue = 32 << 20;
constexpr int kStepsBetweenLooks = 100;
constexpr sqlite3_int64 kMostQueryMemory = 256 << 20;

int takes_too_much_memory(void*) { return sqlite3_memory_used() > kMostQueryMemory ? 1 : 0; }

std::string list_of_columns() {
  std::string list;
  for (const MemberInfo& each : kMembers) list.append(list.empty() ? "" : ", ").append(each.name);
  return list;
}

}  // namespace

SqlQuery::SqlQuery(EntriesTable& entries, const std::string& text) : entries_(entries) {
  sqlite3* database = nullptr;
  const int result =
      sqlite3_open_v2(":memory:", &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
  database_.reset(database);
  if (result != SQLITE_OK) fail();
  restrict_connection();
  add_sql_functions(database);
  entries.add_to(database);
  prepare(text);

  for (int column = 0; column < sqlite3_column_count(statement_.get()); ++column) {
    const std::string given = sqlite3_column_name(statement_.get(), column);
    std::string name = given;
    for (int repeat = 2; std::ranges::count(names_, name) > 0; ++repeat)
      name = fmt::format("{}:{}", given, repeat);
    names_.push_back(std::move(name));
  }
  cells_.resize(names_.size());
  spelt_.resize(names_.size());
}

void SqlQuery::restrict_connection() {
  sqlite3* database = database_.get();
  std::array<const char*, 3> kept_modules{"json_each", "json_tree", nullptr};
  sqlite3_drop_modules(database, kept_modules.data());
  sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, nullptr);
  sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  // Otherwise a mistyped "column" would be a string, and match nothing in silence.
  sqlite3_db_config(database, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
  sqlite3_limit(database, SQLITE_LIMIT_ATTACHED, 0);
  sqlite3_limit(database, SQLITE_LIMIT_LENGTH, kLongestValue);
  sqlite3_progress_handler(database, kStepsBetweenLooks, takes_too_much_memory, nullptr);
  sqlite3_set_authorizer(database, authorise, nullptr);
}

void SqlQuery::prepare(const std::string& text) {
  // Comments and semicolons give no statement.
  for (const char* rest = text.c_str(); *rest != '\0';) {
    sqlite3_stmt* next = nullptr;
    if (sqlite3_prepare_v2(database_.get(), rest, -1, &next, &rest) != SQLITE_OK) fail();
    if (next == nullptr) continue;
    const bool is_second = statement_ != nullptr;
    statement_.reset(next);
    if (is_second) throw Error("sql: give one query at a time");
  }
  if (!statement_) throw Error("sql: the query is empty");
  if (sqlite3_stmt_readonly(statement_.get()) == 0 || sqlite3_column_count(statement_.get()) == 0)
    throw Error("sql: {}", kOnlyReading);
  if (sqlite3_bind_parameter_count(statement_.get()) != 0)
    throw Error("sql: the query has a parameter, such as ? or $name, that nothing fills");
}

void SqlQuery::fail() const {
  if (entries_.failure) std::rethrow_exception(entries_.failure);
  const std::string cause = printable(sqlite3_errmsg(database_.get()));
  if (sqlite3_errcode(database_.get()) == SQLITE_AUTH) throw Error("sql: {}", kOnlyReading);
  if (sqlite3_errcode(database_.get()) == SQLITE_INTERRUPT)
    throw Error("sql: the query needs more than {} MiB of memory", kMostQueryMemory >> 20);
  if (cause.starts_with("no such column"))
    throw Error("sql: {}; text goes in single quotes, and `entries` has {}", cause, list_of_columns());
  if (cause.starts_with("no such table")) throw Error("sql: {}; the one table is `entries`", cause);
  throw Error("sql: {}", cause);
}

std::span<const Cell> SqlQuery::next_row() {
  const int result = sqlite3_step(statement_.get());
  if (entries_.failure || (result != SQLITE_ROW && result != SQLITE_DONE)) fail();
  if (result == SQLITE_DONE) return {};
  for (std::size_t index = 0; index < cells_.size(); ++index) {
    sqlite3_value* value = sqlite3_column_value(statement_.get(), static_cast<int>(index));
    const int type = sqlite3_value_type(value);
    if (type == SQLITE_NULL) {
      cells_[index] = {};
    } else if (type == SQLITE_INTEGER) {
      cells_[index] = {Cell::Kind::kNumber, text_in(value)};
    } else if (type == SQLITE_FLOAT) {
      const double number = sqlite3_value_double(value);
      spelt_[index] = fmt::format("{}", number);
      cells_[index] = {std::isfinite(number) ? Cell::Kind::kNumber : Cell::Kind::kText, spelt_[index]};
    } else {
      const bool is_object = names_[index] == "sd" || names_[index] == "fields";
      cells_[index] = {is_object ? Cell::Kind::kObject : Cell::Kind::kText, text_in(value)};
    }
  }
  return cells_;
}

}  // namespace ratchetlog
