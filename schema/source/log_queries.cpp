#include "schema/source/log_queries.hpp"

#include "schema/base/error.hpp"

namespace ratchetlog {

// An extension of a few bytes can take twenty times that once decoded.
std::size_t memory_of(const SealRow& row) {
  return sizeof row + row.signature.size() + 20 * row.seal.extensions.encode().size() +
         row.attachments.frontier.size() + row.attachments.salts.size() + row.attachments.leaves.size();
}

std::optional<SealRow> LogQueries::seal(std::int64_t number) {
  Page<SealRow> page = seals(RowSpan::only(number), 1);
  return page.rows.empty() ? std::nullopt : std::optional(std::move(page.rows.front()));
}

std::optional<PublicKeyFile> LogQueries::key_for(std::int64_t period) {
  std::optional<KeyRow> row = key_row_for(period);
  return row ? std::optional(std::move(row->file)) : std::nullopt;
}

std::optional<SealRow> LogQueries::seal_holding(std::int64_t seq) {
  const auto number = seal_reaching(seq);
  std::optional<SealRow> row = number ? seal(*number) : std::nullopt;
  if (!row || !row->sound || seq < row->seal.first_seq || seq >= row->seal.end_seq()) return std::nullopt;
  return row;
}

SealedBatch LogQueries::batch_holding(std::int64_t seq) {
  auto row = seal_holding(seq);
  auto found = row ? batch(std::move(*row)) : std::nullopt;
  if (!found) throw Error("record {} is not in the store", seq);
  return std::move(*found);
}

std::optional<std::vector<Digest>> LogQueries::leaves(const SealRow& row) {
  if (!row.sound) return std::nullopt;
  auto stored = merkle::split_digests(stored_leaves(row));
  if (stored && SealedBatch{{row.seal}}.range_if_signed(*stored)) return stored;
  const std::optional<SealedBatch> whole = batch(row);
  return whole ? whole->leaves_if_whole() : std::nullopt;
}

std::vector<KeyRow> lineage_of(LogQueries& store, std::int64_t period) {
  // An honest line this long is possible, but a doctored one must not fill memory.
  constexpr std::size_t kMaxBytes = 256 << 20;
  std::vector<KeyRow> rows;
  for (std::size_t bytes = 0; bytes < kMaxBytes;) {
    std::optional<KeyRow> row = store.key_row_for(period);
    if (!row || row->file.first_period() > period) break;
    period = row->file.first_period() - 1;
    bytes += sizeof(KeyRow) + row->file.key.size() + row->handover.size();
    if (rows.emplace_back(std::move(*row)).handover.empty()) break;
  }
  std::ranges::reverse(rows);
  return rows;
}

}  // namespace ratchetlog
