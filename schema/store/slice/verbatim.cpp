#include "schema/store/slice/verbatim.hpp"

#include "schema/store/read_only_store.hpp"

namespace ratchetlog {
namespace {

// A transaction of the source lasts only this many rows, so that its WAL can be emptied meanwhile.
constexpr int kRowsAtOnce = 256;

void copy_rows(Database& from, Database& to, std::string_view table, RowSpan ids) {
  Statement select(from, fmt::format("SELECT * FROM {} WHERE rowid BETWEEN ? AND ? ORDER BY rowid LIMIT {}",
                                     table, kRowsAtOnce));
  const int columns = sqlite3_column_count(select.get());
  std::string places = "?";
  for (int column = 1; column < columns; ++column) places += ",?";
  Statement insert(to, fmt::format("INSERT OR IGNORE INTO {} VALUES ({})", table, places));
  for (bool has_more = true; has_more;) {
    has_more = false;
    for (select.bind(ids.first).bind(ids.last); select.step(); insert.run()) {
      for (int column = 0; column < columns; ++column) {
        if (sqlite3_bind_value(insert.get(), column + 1, sqlite3_column_value(select.get(), column)) !=
            SQLITE_OK)
          to.fail();
      }
      const std::int64_t id = sqlite3_column_int64(select.get(), 0);
      has_more = id < ids.last;
      ids.first = has_more ? id + 1 : id;
    }
  }
}

// A key path builds on those of earlier periods.
void copy_key_paths(Database& from, Database& to, RowSpan periods) {
  copy_rows(from, to, "key_paths", periods);
  Statement lacking(to,
                    "SELECT parent FROM key_paths WHERE typeof(parent) = 'integer' AND parent < ? ORDER BY "
                    "parent DESC LIMIT 1");
  for (std::int64_t below = periods.first; lacking.bind(below).step();) {
    below = Row(lacking).integer();
    lacking.reset();
    copy_rows(from, to, "key_paths", RowSpan::only(below));
  }
}

}  // namespace

void copy_verbatim(const std::filesystem::path& source, RowSpan seals, RowSpan periods, std::int64_t end_seq,
                   const std::filesystem::path& out) {
  ReadOnlyStore from(source);
  const Layout layout = from.queries.layout();
  StoreWriter::create(out, nullptr, layout);
  StoreWriter store(out, nullptr, Journal::kAsItIs);
  Database& to = store.database();
  to.execute("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF");
  store.transact([&] {
    copy_rows(from.database, to, "keys", {.last = periods.last + 1});
    copy_key_paths(from.database, to, periods);
    for (const char* table : {"seals", "attestations"}) copy_rows(from.database, to, table, seals);
    for (const char* table : {layout == Layout::kRows ? "records" : "blocks", "redactions"})
      copy_rows(from.database, to, table, {.last = end_seq - 1});
  });
}

std::int64_t count_records_below(Database& store, Layout layout, std::int64_t end_seq) {
  const char* records = layout == Layout::kRows ? "count(*) FROM records"
                                                : "coalesce(sum(min(max(count, 1), 65536)), 0) FROM blocks";
  return store.integer(fmt::format(
      "SELECT (SELECT {0} WHERE rowid < {1}) + (SELECT count(*) FROM redactions WHERE rowid < {1})", records,
      end_seq));
}

void remove_records_below(StoreWriter& store, std::int64_t end_seq) {
  store.transact([&] {
    store.remove_records({.last = end_seq - 1});
    Statement(store.database(), "DELETE FROM redactions WHERE rowid < ?").bind(end_seq).run();
  });
}

}  // namespace ratchetlog
