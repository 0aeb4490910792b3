#include "schema/store/newest_checkpoint.hpp"

#include "schema/store/open_source.hpp"

namespace ratchetlog {

std::optional<Checkpoint> checkpoint_of(LogQueries& store, std::optional<SealRow> row) {
  const auto key = row && row->sound ? store.key_for(row->seal.period) : std::nullopt;
  if (!key) return std::nullopt;
  row->seal.log = key->log();
  row->seal.key = key->identity();
  return Checkpoint{key->name, std::move(row->seal), std::move(row->signature)};
}

Checkpoint newest_checkpoint(const std::filesystem::path& store) {
  const auto source = open_source(store);
  source->require_tables();
  auto newest =
      source->read([](LogQueries& queries) { return checkpoint_of(queries, queries.newest_seal()); });
  if (!newest)
    throw Error("{}: the last seal or its key is missing or damaged; run 'ratchetlog verify'",
                store.string());
  return *std::move(newest);
}

Checkpoint newest_checkpoint_among(std::span<const std::filesystem::path> stores) {
  Checkpoint newest = newest_checkpoint(stores.front());
  for (const std::filesystem::path& store : stores.subspan(1)) {
    Checkpoint each = newest_checkpoint(store);
    if (each.seal.log != newest.seal.log)
      throw Error("{} and {} are of different logs", stores.front().string(), store.string());
    if (each.seal.number > newest.seal.number) newest = std::move(each);
  }
  return newest;
}

}  // namespace ratchetlog
