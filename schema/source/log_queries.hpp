// The questions that every kind of stored log answers: an SQLite store in either layout, or a segment.
// Nothing returned is authenticated. Each call does a bounded amount of work, however the data was doctored.
#pragma once

#include <functional>
#include <vector>

#include "schema/log/chain/handover.hpp"
#include "schema/source/sealed_batch.hpp"

namespace ratchetlog {

// Some of the rows asked for, in order.
template <typename Item>
struct Page {
  std::vector<Item> rows;
  std::optional<RowSpan> unreadable;  // What had to be skipped after `rows`, because the file is damaged.
  std::optional<RowSpan> rest;        // What is still to be read.
  RecordStorage storage;
};

// About what the row takes in memory.
std::size_t memory_of(const SealRow& row);

class LogQueries {
 public:
  using MayHold = std::function<bool(std::size_t bytes)>;
  using TakeRecord = std::function<bool(std::int64_t seq, const Record&)>;

  virtual ~LogQueries() = default;

  virtual Layout layout() const = 0;

  // Here and below, seals come with their whole signature. Leaf hashes of the proper size are most of a
  // seal's row, and are left out except by batch().
  virtual Page<SealRow> seals(RowSpan numbers, std::size_t most) = 0;
  virtual Page<Redaction> redactions(RowSpan seqs) = 0;

  // In the packed layout it gives the whole blocks that start within `seqs`, whatever they overlap. So spans
  // that adjoin account for each block once.
  virtual Page<RecordRow> records_stored_at(RowSpan seqs) = 0;

  // All that belongs to a sound seal. Nothing if the seal has been pruned since it was read.
  virtual std::optional<SealedBatch> batch(SealRow row) = 0;

  // Hands `take` each record in turn, valid for that call only. False as soon as one is absent, unsound or
  // redacted, or the store holds anything else in their place, or either function returns false. `may_hold`
  // is told how much memory the reading takes, whenever that grows.
  [[nodiscard]] virtual bool stream_whole_batch(RowSpan seqs, const MayHold& may_hold,
                                                const TakeRecord& take) = 0;

  // What the store keeps as a batch's leaf hashes, right or wrong. Only the layout `rows` keeps any.
  virtual Buffer stored_leaves(const SealRow& row) = 0;

  // What witnesses and time-stamp authorities said of this seal.
  virtual Buffer attestations(std::int64_t seal) = 0;

  // The rest give nothing if the row is absent or unreadable.
  virtual std::optional<SealRow> last_seal_up_to(std::int64_t number) = 0;
  virtual std::optional<SealRow> first_seal_from(std::int64_t number) = 0;
  virtual std::optional<std::int64_t> first_seq() = 0;
  virtual std::optional<std::int64_t> last_seq() = 0;

  // The first seal that has reached this record: it holds it, or comes after it.
  virtual std::optional<std::int64_t> seal_reaching(std::int64_t seq) = 0;

  // The key that the store names for this period, or else for the earliest that it knows.
  virtual std::optional<KeyRow> key_row_for(std::int64_t period) = 0;
  virtual std::optional<KeyRow> key_row_after(std::int64_t period) = 0;

  // By period. A segment keeps key paths inside its seals, and has none to count.
  virtual std::optional<std::int64_t> count_keys(RowSpan first_periods) = 0;
  virtual std::optional<std::int64_t> count_key_paths(RowSpan periods) = 0;

  std::optional<SealRow> newest_seal(std::int64_t at_most = RowSpan().last) {
    return last_seal_up_to(at_most);
  }
  std::optional<SealRow> oldest_seal(std::int64_t at_least = RowSpan().first) {
    return first_seal_from(at_least);
  }
  std::optional<SealRow> seal(std::int64_t number);
  std::optional<SealRow> seal_holding(std::int64_t seq);  // Only a sound one.
  std::optional<PublicKeyFile> key_for(std::int64_t period);

  // The leaf hashes of a batch, if the store has the ones that its seal signs.
  std::optional<std::vector<Digest>> leaves(const SealRow& row);

  // Throws Error if no sound seal in the store covers the record.
  SealedBatch batch_holding(std::int64_t seq);
};

// The rows that lead to the key of `period`, oldest first, from the first or fresh key that starts its line.
std::vector<KeyRow> lineage_of(LogQueries& store, std::int64_t period);

}  // namespace ratchetlog
