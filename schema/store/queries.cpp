#include "schema/store/queries.hpp"

#include "schema/store/paging.hpp"
#include "schema/store/schema_check.hpp"

namespace ratchetlog {
namespace {

// SQLite can tell a blob's type and length without reading it.
std::string seals_query(Layout layout, std::string_view order) {
  constexpr std::string_view kWithoutLeaves =
      "number, period, kind, sealed_at, run, first_seq, count, earliest, latest, batch, deadline, root, "
      "keeps_frontier, previous, tail, extensions, key_path_used, signature, frontier, seed, salts, "
      "CASE WHEN typeof(leaves) = 'blob' AND count > 0 AND length(leaves) = 32 * count THEN NULL ELSE leaves "
      "END";
  return fmt::format("SELECT {} FROM seals NOT INDEXED WHERE number BETWEEN ? AND ? ORDER BY number {}",
                     layout == Layout::kRows ? kWithoutLeaves : "*", order);
}

}  // namespace

using paging::unless_damaged;

StoreQueries::StoreQueries(Database& database)
    : database_(database),
      layout_(layout_of(database)),
      select_seals_(database, seals_query(layout_, "ASC")),
      select_leaves_(database, "SELECT leaves FROM seals NOT INDEXED WHERE number = ?"),
      select_records_(
          database,
          layout_ == Layout::kRows
              ? "SELECT * FROM records NOT INDEXED WHERE seq BETWEEN ? AND ? ORDER BY seq"
              : "SELECT * FROM blocks NOT INDEXED WHERE first_seq BETWEEN ? AND ? ORDER BY first_seq"),
      select_redactions_(database,
                         "SELECT * FROM redactions NOT INDEXED WHERE seq BETWEEN ? AND ? ORDER BY seq"),
      key_paths_(database) {}

SealRow StoreQueries::with_key_path(SealRow row) {
  if (!row.sound) return row;
  const auto path = unless_damaged([&] { return key_paths_.read(row.seal.period); });
  // Using less than the whole path is allowed only as far as the signature really differs from it.
  row.sound =
      path && (!row.shared || (*row.shared < path->size() &&
                               (row.signature.empty() || row.signature.front() != (*path)[*row.shared])));
  if (!row.sound) return row;
  const Bytes used = Bytes(*path).first(row.shared.emplace(row.shared.value_or(path->size())));
  row.signature.insert(row.signature.begin(), used.begin(), used.end());
  return row;
}

Page<SealRow> StoreQueries::seals(RowSpan numbers, std::size_t most) {
  std::size_t bytes = 0;
  return paging::read_page<SealRow>(select_seals_, numbers, [&](Page<SealRow>& page) {
    bytes += memory_of(page.rows.emplace_back(with_key_path(read_seal(select_seals_))));
    return page.rows.size() < most ? bytes : paging::kPageBytes;
  });
}

std::optional<SealRow> StoreQueries::first_seal_of(std::string_view query, RowSpan numbers) {
  return unless_damaged([&]() -> std::optional<SealRow> {
    Statement select(database_, query);
    if (!select.bind(numbers.first).bind(numbers.last).step() || !paging::id_within(select, numbers))
      return std::nullopt;
    return with_key_path(read_seal(select));
  });
}

std::optional<SealRow> StoreQueries::last_seal_up_to(std::int64_t number) {
  return first_seal_of(seals_query(layout_, "DESC"), {.last = number});
}

std::optional<SealRow> StoreQueries::first_seal_from(std::int64_t number) {
  return first_seal_of(sqlite3_sql(select_seals_.get()), {.first = number});
}

Buffer StoreQueries::stored_leaves(const SealRow& row) {
  if (layout_ == Layout::kPacked || !row.attachments.leaves.empty()) return row.attachments.leaves;
  return paging::unless_damaged_leaving_no_trace(database_, [&] {
    Buffer leaves =
        to_buffer(select_leaves_.bind(row.seal.number).step() ? Row(select_leaves_).blob() : Bytes());
    select_leaves_.reset();
    return leaves;
  });
}

std::optional<std::int64_t> StoreQueries::first_integer_of(std::string_view query) {
  return unless_damaged([&]() -> std::optional<std::int64_t> {
    Statement select(database_, query);
    return select.step() ? std::optional(Row(select).integer()) : std::nullopt;
  });
}

std::optional<TailRow> StoreQueries::tail() {
  return unless_damaged([&]() -> std::optional<TailRow> {
    // typeof() does not load the secret, which would leave a copy on SQLite's heap.
    Statement select(database_, "SELECT token, typeof(secret) FROM tail NOT INDEXED");
    if (!select.step()) return std::nullopt;
    Row row(select);
    const TailRow tail{row.digest(), row.text() != "null"};
    return row.sound() && !select.step() ? std::optional(tail) : std::nullopt;
  });
}

sign::Secret StoreQueries::copied_secret() {
  return unless_damaged([&] {
    Statement select(database_, "SELECT secret FROM tail NOT INDEXED");
    const Bytes secret = select.step() ? Row(select).blob() : Bytes();
    return secret.size() == sizeof(Digest) ? sign::Secret::copy_of(secret) : sign::Secret();
  });
}

std::optional<KeyRow> StoreQueries::key_row_for(std::int64_t period) {
  return first_key_of(
      "SELECT * FROM keys NOT INDEXED WHERE first_period <= max(?, (SELECT min(first_period) "
      "FROM keys NOT INDEXED)) ORDER BY first_period DESC",
      period);
}

std::optional<KeyRow> StoreQueries::key_row_after(std::int64_t period) {
  auto row =
      first_key_of("SELECT * FROM keys NOT INDEXED WHERE first_period > ? ORDER BY first_period", period);
  return row && row->file.first_period() > period ? row : std::nullopt;
}

std::optional<KeyRow> StoreQueries::first_key_of(std::string_view query, std::int64_t period) {
  return unless_damaged([&]() -> std::optional<KeyRow> {
    Statement select(database_, query);
    if (!select.bind(period).step()) return std::nullopt;
    Row row(select);
    const std::int64_t first_period = row.integer();
    const std::string_view text = row.text();
    const Bytes handover = row.blob_or_null();
    try {
      PublicKeyFile file = PublicKeyFile::parse(text);
      if (!row.sound() || file.first_period() != first_period || file.text() != text) return std::nullopt;
      return KeyRow{std::move(file), {handover.begin(), handover.end()}};
    } catch (const Error&) {
      return std::nullopt;
    }
  });
}

Buffer StoreQueries::attestations(std::int64_t seal) {
  return unless_damaged([&] {
    Statement select(database_, "SELECT proofs FROM attestations NOT INDEXED WHERE seal = ?");
    const Bytes proofs = select.bind(seal).step() ? Row(select).blob() : Bytes();
    return Buffer(proofs.begin(), proofs.end());
  });
}

std::optional<std::int64_t> StoreQueries::seal_reaching(std::int64_t seq) {
  return unless_damaged([&] {
    Statement select(
        database_,
        "SELECT number, first_seq + count FROM seals NOT INDEXED WHERE number >= ? ORDER BY number");
    std::optional<std::int64_t> found;
    for (std::int64_t low = 0, high = kMaxOrdinal; low < high; select.reset()) {
      const std::int64_t middle = low + (high - low) / 2;
      if (select.bind(middle).step()) {
        Row row(select);
        const std::int64_t number = row.integer(middle, kMaxOrdinal);
        if (row.integer() <= seq) {
          low = number + 1;
          continue;
        }
        found = number;
      }
      high = middle;
    }
    return found;
  });
}

std::optional<std::int64_t> StoreQueries::count_rows(std::string_view table, RowSpan ids) {
  // Not count(*): that walks the b-tree in one step, which a looping b-tree would never finish.
  return first_integer_of(fmt::format("SELECT count(rowid) FROM {} NOT INDEXED WHERE rowid BETWEEN {} AND {}",
                                      table, ids.first, ids.last));
}

}  // namespace ratchetlog
