// Reads the tables of an SQLite store. Nothing returned is authenticated. Each call does a bounded amount of
// work, however the file was doctored.
#pragma once

#include <ratchetlog/sign/secret.hpp>

#include "schema/source/log_source.hpp"
#include "schema/store/key_paths.hpp"
#include "schema/store/rows.hpp"

namespace ratchetlog {

class StoreQueries final : public LogQueries {
 public:
  // Requires the expected tables.
  explicit StoreQueries(Database& database);

  Layout layout() const override { return layout_; }
  Page<SealRow> seals(RowSpan numbers, std::size_t most) override;
  Page<Redaction> redactions(RowSpan seqs) override;
  Page<RecordRow> records_stored_at(RowSpan seqs) override;
  std::optional<SealedBatch> batch(SealRow row) override;
  [[nodiscard]] bool stream_whole_batch(RowSpan seqs, const MayHold& may_hold,
                                        const TakeRecord& take) override;
  Buffer stored_leaves(const SealRow& row) override;
  Buffer attestations(std::int64_t seal) override;
  std::optional<SealRow> last_seal_up_to(std::int64_t number) override;
  std::optional<SealRow> first_seal_from(std::int64_t number) override;
  std::optional<std::int64_t> first_seq() override;
  std::optional<std::int64_t> last_seq() override;
  std::optional<std::int64_t> seal_reaching(std::int64_t seq) override;
  std::optional<KeyRow> key_row_for(std::int64_t period) override;
  std::optional<KeyRow> key_row_after(std::int64_t period) override;
  std::optional<std::int64_t> count_keys(RowSpan first_periods) override {
    return count_rows("keys", first_periods);
  }
  std::optional<std::int64_t> count_key_paths(RowSpan periods) override {
    return count_rows("key_paths", periods);
  }

  Page<SealRow> seals(RowSpan numbers) { return seals(numbers, SIZE_MAX); }

  // Just these records, wherever their blocks start.
  Page<RecordRow> records(RowSpan seqs);

  std::optional<TailRow> tail();
  sign::Secret copied_secret();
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

}  // namespace ratchetlog
