#include "schema/store/front_removal.hpp"

namespace ratchetlog {
namespace {

// A key path builds on those of earlier periods.
void spell_out_key_paths_that_build_on(Database& store, std::int64_t periods_before) {
  std::vector<std::int64_t> periods;
  Statement select(store, "SELECT period FROM key_paths WHERE period >= ?1 AND parent < ?1");
  for (select.bind(periods_before); select.step();) periods.push_back(Row(select).integer());
  KeyPathReader reader(store);
  Statement update(store, "UPDATE key_paths SET parent = NULL, keep = 0, bytes = ? WHERE period = ?");
  for (const std::int64_t period : periods) {
    const std::optional<Buffer>& path = reader.read(period);
    if (!path) throw Error("{}: the key path of period {} is damaged", store.file(), period);
    update.bind(Bytes(*path)).bind(period).run();
  }
}

}  // namespace

StretchCounts count_stretch(Database& store, RowSpan seals, RowSpan seqs) {
  const auto ask = [&](std::string_view what, RowSpan ids) {
    return store.integer(fmt::format("SELECT {} WHERE rowid BETWEEN {} AND {}", what, ids.first, ids.last));
  };
  return {ask("count(*) FROM seals", seals), ask("coalesce(sum(length(proofs)), 0) FROM attestations", seals),
          ask("count(*) FROM redactions", seqs)};
}

void remove_front(StoreWriter& store, const Seal& first) {
  const auto remove_before = [&](std::string_view table, std::int64_t id) {
    Statement(store.database(), fmt::format("DELETE FROM {} WHERE rowid < ?", table)).bind(id).run();
  };
  store.transact([&] {
    const std::vector<KeyRow> lineage = lineage_of(store.queries(), first.period);
    if (!lineage.empty()) remove_before("keys", lineage.front().file.first_period());
    spell_out_key_paths_that_build_on(store.database(), first.period);
    remove_before("key_paths", first.period);
    remove_before("seals", first.number);
    remove_before("attestations", first.number);
    remove_before("redactions", first.first_seq);
    store.remove_records({.last = first.first_seq - 1});
  });
}

void shrink_if_mostly_empty(StoreWriter& store) {
  constexpr std::uint64_t kQuickToCopy = 32 << 20;
  const StoreSize size = store.size();
  const std::uint64_t used = size.bytes - size.reusable;
  // The copy stays in memory, where it leaves no text behind.
  if (used <= kQuickToCopy && size.reusable > 3 * used)
    store.database().execute("PRAGMA temp_store = MEMORY; VACUUM");
}

}  // namespace ratchetlog
