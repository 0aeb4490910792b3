#include "schema/store/removal.hpp"

#include <vector>

#include "schema/source/redact_batch.hpp"
#include "schema/store/scrub.hpp"

namespace ratchetlog {
namespace {

// A step takes about as long as sealing a full batch, and removes at least as much.
constexpr std::int64_t kRecordsPerStep = 8192;
constexpr int kSealsPerStep = 512;

// A seal's row is zeroed too, even where the closing seals around it keep its page in use.
constexpr std::uint64_t kBytesPerSeal = 1024;

constexpr Micros kWaitForReaders = 2 * kSecond;

struct BatchToPrune {
  std::int64_t seal;
  std::int64_t last_seq;
};

// As many as one step may remove, from the seal `first` on.
std::vector<BatchToPrune> oldest_batches(Database& database, std::int64_t first, PruneLimit limit) {
  std::vector<BatchToPrune> batches;
  Statement select(database,
                   "SELECT number, first_seq, count FROM seals WHERE number BETWEEN ? AND ? ORDER BY number");
  select.bind(first).bind(limit.seal);
  std::int64_t records = 0;
  for (int step = 0; step < kSealsPerStep && records <= kRecordsPerStep && select.step(); ++step) {
    Row row(select);
    const std::int64_t number = row.integer();
    const std::int64_t first_seq = row.integer(0, kMaxOrdinal);
    const std::int64_t count = row.integer(0, Seal::kMaxCount);
    if (count > 0) batches.push_back({number, std::min(first_seq + count, limit.end_seq) - 1});
    records += count;
  }
  return batches;
}

}  // namespace

bool prune_some(StoreWriter& store, PruneLimit limit, std::uint64_t enough_bytes) {
  const auto oldest_record = store.queries().first_seq();
  const auto first = oldest_record ? store.queries().seal_reaching(*oldest_record) : std::nullopt;
  if (!first) return false;
  const std::vector<BatchToPrune> batches = oldest_batches(store.database(), *first, limit);
  if (batches.empty()) return false;

  bool has_removed_a_seal = false;
  store.transact([&] {
    Statement remove_redactions(store.database(), "DELETE FROM redactions WHERE rowid <= ?");
    Statement remove_seal(store.database(), "DELETE FROM seals WHERE kind != 'closing' AND rowid = ?");
    const std::uint64_t reusable = store.size().reusable;
    std::uint64_t in_seals = 0;
    for (const BatchToPrune& batch : batches) {
      // With any stray rows before it, which would be in the way of every later step.
      store.remove_records({.last = batch.last_seq});
      remove_redactions.bind(batch.last_seq).run();
      remove_seal.bind(batch.seal).run();
      has_removed_a_seal = has_removed_a_seal || sqlite3_changes(store.database().get()) > 0;
      in_seals += kBytesPerSeal;
      if (std::max(store.size().reusable + in_seals, reusable) - reusable >= enough_bytes) break;
    }
  });
  return has_removed_a_seal;
}

void remove_ordinary_seals(StoreWriter& store, RowSpan numbers) {
  store.transact([&] {
    Statement(store.database(), "DELETE FROM seals WHERE kind != 'closing' AND rowid BETWEEN ? AND ?")
        .bind(numbers.first)
        .bind(numbers.last)
        .run();
  });
}

bool redact(StoreWriter& store, const Redaction& order, const PublicKeyFile& key,
            const std::function<void()>& before_erasing) {
  require_genuine_order(order, key);
  bool is_new = false;
  store.transact([&] {
    SealedBatch batch = store.queries().batch_holding(order.seq);
    if (!redact_in_batch(batch, order)) return;
    if (before_erasing) before_erasing();
    Statement(store.database(), "UPDATE seals SET seed = NULL, salts = ? WHERE number = ?")
        .bind(Bytes(batch.row.attachments.salts))
        .bind(batch.row.seal.number)
        .run();
    store.add_redaction(order);
    if (store.queries().layout() == Layout::kRows) {
      store.remove_records(RowSpan::only(order.seq));
    } else {
      store.remove_records(batch.seqs());
      store.add_records(batch.records);
    }
    is_new = true;
  });
  return is_new;
}

bool clear_traces(StoreWriter& store, std::int64_t seq) {
  if (!store.checkpoint(kWaitForReaders)) return false;
  store.transact([&] {
    scrub_around(store.database(), store.queries().layout() == Layout::kRows ? "records" : "blocks", seq);
    scrub_around(store.database(), "seals", store.queries().seal_reaching(seq).value_or(0));
  });
  sqlite3_db_release_memory(store.database().get());  // A cached page would bring its old slack back.
  return true;
}

}  // namespace ratchetlog
