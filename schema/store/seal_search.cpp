#include "schema/store/seal_search.hpp"

namespace ratchetlog {
namespace {

void scan_seal_rows(Database& store, std::int64_t from, std::string_view columns,
                    const std::function<bool(Row&)>& visit) {
  Statement select(
      store,
      fmt::format("SELECT number, {} FROM seals WHERE number >= ? ORDER BY number LIMIT 4096", columns));
  for (std::int64_t reached = from - 1; std::exchange(reached, from) < from;) {
    for (select.bind(from); select.step();) {
      from = Row(select).integer(from, kMaxOrdinal) + 1;
      if (Row row(select); !visit(row) || from > kMaxOrdinal) return;
    }
  }
}

}  // namespace

void scan_closing_seals(Database& store, std::int64_t from,
                        const std::function<bool(const ClosingRow&)>& visit) {
  scan_seal_rows(
      store, from, "period, sealed_at, coalesce(deadline, sealed_at), first_seq, deadline IS NULL, kind",
      [&](Row& row) {
        const ClosingRow closing{
            row.integer(), row.integer(),     row.integer(0, kMaxOrdinal), row.integer(0, kMaxOrdinal),
            row.integer(), row.integer() != 0};
        return row.text() != name_of(SealKind::kClosing) || visit(closing);
      });
}

std::int64_t last_closing_seal_number(Database& store) {
  return store.integer("SELECT number FROM seals WHERE kind = 'closing' ORDER BY number DESC");
}

std::optional<std::int64_t> seal_number_with_hash(Database& store, const Digest& hash) {
  std::optional<std::int64_t> number;
  scan_seal_rows(store, 0, "previous", [&](Row& row) {
    const std::int64_t successor = row.integer();
    if (row.digest() == hash) number = successor - 1;
    return !number;
  });
  return number;
}

std::optional<std::int64_t> attested_seal_number_before(Database& store, std::int64_t number) {
  Statement select(store, "SELECT seal FROM attestations WHERE seal < ? ORDER BY seal DESC");
  if (!select.bind(number).step()) return std::nullopt;
  return std::min(Row(select).integer(), number - 1);
}

std::int64_t start_of_attested_seals(Database& store, std::int64_t number, std::int64_t count) {
  Statement select(store, "SELECT seal FROM attestations WHERE seal < ? ORDER BY seal DESC LIMIT 1 OFFSET ?");
  return select.bind(number).bind(count - 1).step() ? Row(select).integer() : 0;
}

std::map<std::int64_t, std::int64_t> attestation_sizes(Database& store, RowSpan seals, std::int64_t most) {
  Statement select(
      store,
      "SELECT seal, length(proofs) FROM attestations WHERE seal BETWEEN ? AND ? ORDER BY seal LIMIT ?");
  std::map<std::int64_t, std::int64_t> sizes;
  for (select.bind(seals.first).bind(seals.last).bind(most); select.step();) {
    Row row(select);
    const std::int64_t seal = row.integer();
    sizes[seal] = row.integer();
  }
  return sizes;
}

std::set<std::int64_t> redacted_seqs_before(Database& store, std::int64_t end) {
  Statement select(store, "SELECT seq FROM redactions WHERE seq < ?");
  std::set<std::int64_t> seqs;
  for (select.bind(end); select.step();) seqs.insert(Row(select).integer());
  return seqs;
}

}  // namespace ratchetlog
