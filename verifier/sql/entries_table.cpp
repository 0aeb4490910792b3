#include "verifier/sql/entries_table.hpp"

#include <memory>
#include <optional>

#include "verifier/sql/functions.hpp"
#include "verifier/sql/values.hpp"

namespace ratchetlog {
namespace {

struct VirtualTable : sqlite3_vtab {
  EntriesTable* entries;
};

struct VirtualCursor : sqlite3_vtab_cursor {
  std::optional<TableScan> scan;
  const KeptEntry* row = nullptr;
  std::string scratch;
};

EntriesTable& entries_of(sqlite3_vtab* table) { return *static_cast<VirtualTable*>(table)->entries; }
VirtualCursor& cursor_of(sqlite3_vtab_cursor* cursor) { return *static_cast<VirtualCursor*>(cursor); }

template <typename Work>
int guarded(EntriesTable& entries, const Work& work) {
  try {
    work();
    return SQLITE_OK;
  } catch (...) {
    if (!entries.failure) entries.failure = std::current_exception();
    return SQLITE_ERROR;
  }
}

// A number's affinity lets `severity = '3'` hold, as it would in a stored table.
std::string declaration() {
  std::string columns;
  for (const MemberInfo& each : kMembers) {
    columns += fmt::format("{}{} {}", columns.empty() ? "" : ", ", each.name,
                           each.kind == Cell::Kind::kNumber ? "INTEGER" : "TEXT");
  }
  return fmt::format("CREATE TABLE entries({})", columns);
}

int connect_table(sqlite3* database, void* entries, int, const char* const*, sqlite3_vtab** table, char**) {
  int result = SQLITE_NOMEM;
  guarded(*static_cast<EntriesTable*>(entries), [&] {
    const int declared = sqlite3_declare_vtab(database, declaration().c_str());
    if (declared == SQLITE_OK) *table = new VirtualTable{{}, static_cast<EntriesTable*>(entries)};
    result = declared;
  });
  return result;
}

int disconnect_table(sqlite3_vtab* table) {
  delete static_cast<VirtualTable*>(table);
  return SQLITE_OK;
}

// The cost hardly falls with the conditions, or SQLite would answer `a OR b` by one pass for each.
int plan_scan(sqlite3_vtab* table, sqlite3_index_info* info) {
  EntriesTable& entries = entries_of(table);
  return guarded(entries, [&] {
    std::vector<SqlCondition> conditions;
    bool has_limit = false;
    double cost = 1e9;
    for (int index = 0; index < info->nConstraint; ++index) {
      const auto& offered = info->aConstraint[index];
      has_limit = has_limit || offered.op == SQLITE_INDEX_CONSTRAINT_LIMIT;
      const auto column = static_cast<Member>(offered.iColumn);
      if (offered.usable == 0 || offered.iColumn < 0 || !can_narrow_by(column, offered.op) ||
          sqlite3_stricmp(sqlite3_vtab_collation(info, index), "BINARY") != 0) {
        continue;
      }
      conditions.push_back({column, offered.op, sqlite3_vtab_in(info, index, 1) != 0});
      info->aConstraintUsage[index].argvIndex = static_cast<int>(conditions.size());
      cost = 0.6e9 + (cost - 0.6e9) / 2;
    }
    info->estimatedCost = cost;
    info->estimatedRows = static_cast<sqlite3_int64>(cost / 1000);
    const bool is_by_seq =
        info->nOrderBy == 1 && info->aOrderBy[0].iColumn == 0 && info->aOrderBy[0].desc == 0;
    info->orderByConsumed = is_by_seq && entries.context.logs.members().size() == 1 ? 1 : 0;
    info->idxNum = static_cast<int>(entries.plans.size());
    entries.plans.emplace_back(std::move(conditions), has_limit);
  });
}

int open_cursor(sqlite3_vtab* table, sqlite3_vtab_cursor** cursor) {
  return guarded(entries_of(table), [&] { *cursor = new VirtualCursor{}; });
}

int close_cursor(sqlite3_vtab_cursor* base) {
  const std::unique_ptr<VirtualCursor> cursor(&cursor_of(base));
  return guarded(entries_of(base->pVtab), [&] {
    if (cursor->scan) cursor->scan->finish();
  });
}

SqlCondition::Value value_in(sqlite3_value* value) {
  if (sqlite3_value_type(value) == SQLITE_INTEGER) return std::int64_t{sqlite3_value_int64(value)};
  if (sqlite3_value_type(value) == SQLITE_TEXT) return std::string(text_in(value));
  return {};
}

std::vector<SqlCondition::Value> values_in(sqlite3_value* argument, bool is_list) {
  if (!is_list) return {value_in(argument)};
  std::vector<SqlCondition::Value> values;
  sqlite3_value* item = nullptr;
  int result = sqlite3_vtab_in_first(argument, &item);
  for (; result == SQLITE_OK; result = sqlite3_vtab_in_next(argument, &item))
    values.push_back(value_in(item));
  if (result != SQLITE_DONE) throw Error("SQLite: {}", sqlite3_errstr(result));
  return values;
}

int start_scan(sqlite3_vtab_cursor* base, int plan_number, const char*, int, sqlite3_value** arguments) {
  EntriesTable& entries = entries_of(base->pVtab);
  VirtualCursor& cursor = cursor_of(base);
  return guarded(entries, [&] {
    cursor.row = nullptr;
    if (cursor.scan) cursor.scan->finish();
    ScanPlan& plan = entries.plans.at(static_cast<std::size_t>(plan_number));
    std::vector<SqlCondition> conditions = plan.conditions();
    for (SqlCondition& condition : conditions) condition.values = values_in(*arguments++, condition.is_list);
    cursor.scan = plan.start(entries.context, std::move(conditions));
    cursor.row = cursor.scan->next();
  });
}

int next_row(sqlite3_vtab_cursor* base) {
  VirtualCursor& cursor = cursor_of(base);
  return guarded(entries_of(base->pVtab), [&] { cursor.row = cursor.scan->next(); });
}

int is_at_end(sqlite3_vtab_cursor* cursor) { return cursor_of(cursor).row == nullptr ? 1 : 0; }

int read_column(sqlite3_vtab_cursor* base, sqlite3_context* context, int column) {
  VirtualCursor& cursor = cursor_of(base);
  return guarded(entries_of(base->pVtab), [&] {
    const MemberValue value = value_of(static_cast<Member>(column), cursor.row->view(), cursor.scratch);
    if (const auto* number = std::get_if<std::int64_t>(&value)) sqlite3_result_int64(context, *number);
    if (const auto* text = std::get_if<std::string_view>(&value)) return_text(context, *text);
  });
}

// SQLite tells rows apart by it, so an entry has the same one in every scan.
int read_row_id(sqlite3_vtab_cursor* cursor, sqlite3_int64* id) {
  const FoundEntry entry = cursor_of(cursor).row->view();
  const std::uint64_t logs = entries_of(cursor->pVtab).context.logs.members().size();
  const std::uint64_t number = static_cast<std::uint64_t>(entry.seq) * logs + entry.log_index;
  *id = static_cast<sqlite3_int64>(number);
  return SQLITE_OK;
}

int find_function(sqlite3_vtab*, int arguments, const char* name,
                  void (**function)(sqlite3_context*, int, sqlite3_value**), void**) {
  if (arguments != 2 || sqlite3_stricmp(name, "word") != 0) return 0;
  *function = sql_word;
  return kWordOperator;
}

// Without xCreate it needs no CREATE, and without xUpdate it cannot be written.
constexpr sqlite3_module kEntriesModule{.xConnect = connect_table,
                                        .xBestIndex = plan_scan,
                                        .xDisconnect = disconnect_table,
                                        .xOpen = open_cursor,
                                        .xClose = close_cursor,
                                        .xFilter = start_scan,
                                        .xNext = next_row,
                                        .xEof = is_at_end,
                                        .xColumn = read_column,
                                        .xRowid = read_row_id,
                                        .xFindFunction = find_function};

}  // namespace

void EntriesTable::add_to(sqlite3* database) {
  if (sqlite3_create_module(database, "entries", &kEntriesModule, this) != SQLITE_OK)
    throw Error("SQLite: {}", sqlite3_errmsg(database));
}

}  // namespace ratchetlog
