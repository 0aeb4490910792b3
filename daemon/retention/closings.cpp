#include "daemon/retention/closings.hpp"

namespace ratchetlog {

void Closings::scan_rows(std::int64_t from, std::string_view columns,
                         const std::function<bool(Row&)>& visit) {
  Statement select(
      store_.database,
      fmt::format("SELECT number, {} FROM seals WHERE number >= ? ORDER BY number LIMIT 4096", columns));
  for (std::int64_t reached = from - 1; std::exchange(reached, from) < from;) {
    for (select.bind(from); select.step();) {
      from = Row(select).integer(from, kMaxOrdinal) + 1;
      if (Row row(select); !visit(row) || from > kMaxOrdinal) return;
    }
  }
}

void Closings::scan(std::int64_t from, const std::function<bool(const ClosingRow&)>& visit) {
  scan_rows(from, "period, sealed_at, coalesce(deadline, sealed_at), first_seq, kind", [&](Row& row) {
    const ClosingRow closing{row.integer(), row.integer(), row.integer(0, kMaxOrdinal),
                             row.integer(0, kMaxOrdinal), row.integer()};
    return row.text() != name_of(SealKind::kClosing) || visit(closing);
  });
}

std::optional<ClosingRow> Closings::with_hash(const Digest& hash) {
  std::optional<std::int64_t> number;
  scan_rows(0, "previous", [&](Row& row) {
    const std::int64_t successor = row.integer();
    if (row.digest() == hash) number = successor - 1;
    return !number;
  });
  std::optional<ClosingRow> found;
  if (!number) return found;
  scan(*number, [&](const ClosingRow& closing) {
    if (closing.number == number) found = closing;
    return false;
  });
  return found;
}

StoreReader Closings::reader() {
  return [this](const std::function<void(StoreQueries&)>& query) {
    const Transaction transaction(store_.database, "BEGIN");
    query(store_.queries);
  };
}

}  // namespace ratchetlog
