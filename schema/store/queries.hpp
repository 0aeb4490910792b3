// Everything that is read from a store's tables. Nothing returned is authenticated. Each call does a
// bounded amount of work, however the file was doctored.
#pragma once

#include <ratchetlog/sign/secret.hpp>

#include <functional>
#include <vector>

#include "schema/log/chain/handover.hpp"
#include "schema/store/key_paths.hpp"
#include "schema/store/sealed_batch.hpp"
#include "schema/store/tables.hpp"

namespace ratchetlog {

// Some of the rows asked for, in order.
template <typename Item>
struct Page {
  std::vector<Item> rows;
  std::optional<RowSpan> unreadable;  // What had to be skipped after `rows`, because the file is damaged.
  std::optional<RowSpan> rest;        // What is still to be read.
  RecordStorage storage;
};

struct TailRow {
  Digest token{};
  bool has_secret = false;
};

// About what the row takes in memory.
std::size_t memory_of(const SealRow& row);

class StoreQueries {
 public:
  // Requires the expected tables.
  explicit StoreQueries(Database& database);

  // Here and below, seals come with their whole signature. Leaf hashes of the proper size are most of a
  // seal's row, and are left out except by batch().
  Page<SealRow> seals(RowSpan numbers, std::size_t most = SIZE_MAX);
  Page<RecordRow> records(RowSpan seqs);
  Page<Redaction> redactions(RowSpan seqs);

  // Like records(), but in the packed layout it gives the whole blocks that start within `seqs`, whatever
  // they overlap. So spans that adjoin account for each block once.
  Page<RecordRow> records_stored_at(RowSpan seqs);

  // All that belongs to a sound seal. Nothing if the seal has been pruned since it was read.
  std::optional<SealedBatch> batch(SealRow row);

  // Hands `take` each record in turn, valid for that call only. False as soon as one is absent, unsound or
  // redacted, or the store holds anything else in their place, or either function returns false. `may_hold`
  // is told how much memory the reading takes, whenever that grows.
  [[nodiscard]] bool stream_whole_batch(RowSpan seqs, const std::function<bool(std::size_t)>& may_hold,
                                        const std::function<bool(std::int64_t seq, const Record&)>& take);

  // Throws Error if no sound seal in the store covers the record.
  SealedBatch batch_holding(std::int64_t seq);

  Layout layout() const { return layout_; }

  // The rest give nothing if the row is absent or unreadable.
  std::optional<SealRow> newest_seal(std::int64_t at_most = RowSpan().last);
  std::optional<SealRow> oldest_seal(std::int64_t at_least = RowSpan().first);
  std::optional<SealRow> seal(std::int64_t number);
  std::optional<SealRow> seal_holding(std::int64_t seq);  // Only a sound one.
  std::optional<std::int64_t> first_seq();
  std::optional<std::int64_t> last_seq();
  std::optional<TailRow> tail();
  sign::Secret copied_secret();

  // The file that the store names for this period, or else for the earliest that it knows.
  std::optional<PublicKeyFile> key_for(std::int64_t period);
  std::optional<KeyRow> key_row_for(std::int64_t period);
  std::optional<KeyRow> key_row_after(std::int64_t period);

  // What witnesses and time-stamp authorities said of this seal.
  Buffer attestations(std::int64_t seal);

  // The first seal that has reached this record: it holds it, or comes after it.
  std::optional<std::int64_t> seal_reaching(std::int64_t seq);

  // The leaf hashes of a batch, if the store has the ones that its seal signs.
  std::optional<std::vector<Digest>> leaves(const SealRow& row);

  // What the store keeps as those, right or wrong.
  Buffer stored_leaves(const SealRow& row);

  std::optional<std::int64_t> count_rows(std::string_view table, RowSpan ids = {});

 private:
  SealRow with_key_path(SealRow row);
  std::optional<SealRow> first_seal_of(std::string_view query, RowSpan numbers);
  std::optional<KeyRow> first_key_of(std::string_view query, std::int64_t period);
  std::optional<std::int64_t> first_integer_of(std::string_view query);
  Page<RecordRow> blocks(RowSpan first_seqs);

  Database& database_;
  Layout layout_;
  Statement select_seals_;
  Statement select_leaves_;
  Statement select_records_;  // Or blocks.
  Statement select_redactions_;
  std::optional<Statement> stream_rows_;
  KeyPathReader key_paths_;
};

// The rows that lead to the key of `period`, oldest first, from the first or fresh key that starts its line.
std::vector<KeyRow> lineage_of(StoreQueries& store, std::int64_t period);

}  // namespace ratchetlog
