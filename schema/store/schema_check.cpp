#include "schema/store/schema_check.hpp"

#include <set>

#include "schema/base/escape.hpp"
#include "schema/base/version.hpp"
#include "schema/store/tables.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kMaxSchemaFaults = 20;

// ANALYZE adds these. They steer only the query planner, which has no index to choose.
bool is_statistics_table(const sql::Object& object) {
  return object.type == "table" &&
         ((object.name == "sqlite_stat1" && object.definition == "CREATE TABLE sqlite_stat1(tbl,idx,stat)") ||
          (object.name == "sqlite_stat4" &&
           object.definition == "CREATE TABLE sqlite_stat4(tbl,idx,neq,nlt,ndlt,sample)"));
}

std::string described(const sql::Object& object) {
  return fmt::format("{} '{}'", printable(object.type.substr(0, 20)), printable(object.name.substr(0, 60)));
}

}  // namespace

Layout layout_of(Database& database) {
  const auto has = [&](const char* name) {
    return database.integer(fmt::format("SELECT 1 FROM sqlite_schema WHERE name = '{}'", name)) == 1;
  };
  return has("blocks") && !has("records") ? Layout::kPacked : Layout::kRows;
}

SchemaCheck check_schema(Database& database) {
  // The header comes first, as a newer schema may not even parse. Anyone can raise the number, so the
  // refusal must not sound innocent.
  const bool marked_as_store = database.integer("PRAGMA application_id") == sql::kApplicationId;
  const std::int64_t format = database.integer("PRAGMA user_version");
  if (marked_as_store && format > sql::kStoreFormat) {
    throw NewerFormat(
        "{}: store format {} is newer than this version reads; upgrade ratchetlog. But if all of the log's "
        "keys are of format 1, suspect tampering: such a log never has this store",
        database.file(), format);
  }

  const Layout layout = layout_of(database);
  std::vector<sql::Object> objects(sql::kObjects.begin(), sql::kObjects.end());
  std::erase_if(objects, [&](const sql::Object& object) { return !object.is_in(layout); });

  SchemaCheck check;
  std::set<std::string_view> named;
  std::set<std::string_view> exact;
  for (Statement select(database, "SELECT type, name, sql FROM sqlite_schema"); select.step();) {
    Row row(select);
    const sql::Object found{row.text(), row.text(), row.text()};
    const auto expected = std::ranges::find(objects, found.name, &sql::Object::name);
    if (expected != objects.end() && named.insert(expected->name).second) {
      if (found.type == expected->type && found.definition == expected->definition)
        exact.insert(expected->name);
    } else if (!is_statistics_table(found) && check.faults.size() < kMaxSchemaFaults) {
      check.faults.push_back(fmt::format("has a {} that no store has", described(found)));
    }
  }

  if (!marked_as_store && exact.empty()) throw Error("{}: not a ratchetlog store", database.file());
  if (!marked_as_store || format != sql::kStoreFormat) check.faults.emplace_back("has an altered header");

  for (const sql::Object& expected : objects) {
    if (exact.contains(expected.name)) continue;
    check.faults.push_back(fmt::format(
        "has {} {}", named.contains(expected.name) ? "a redefined" : "lost its", described(expected)));
    if (expected.type == "table") check.tables_readable = false;
  }
  return check;
}

}  // namespace ratchetlog
