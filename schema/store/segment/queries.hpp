// Answers LogQueries from a segment. Only the chunks that a question touches are unpacked. A damaged chunk is
// unreadable as a whole, and hides nothing in the others. Any thread may use it.
#pragma once

#include "schema/source/log_queries.hpp"
#include "schema/store/segment/chunk_reader.hpp"

namespace ratchetlog {

class SegmentQueries final : public LogQueries {
 public:
  explicit SegmentQueries(segment::ChunkReader& chunks) : chunks_(chunks) {}

  Layout layout() const override { return Layout::kSegment; }
  Page<SealRow> seals(RowSpan numbers, std::size_t most) override;
  Page<Redaction> redactions(RowSpan seqs) override;
  Page<RecordRow> records_stored_at(RowSpan seqs) override;
  std::optional<SealedBatch> batch(SealRow row) override;
  [[nodiscard]] bool stream_whole_batch(RowSpan seqs, const MayHold& may_hold,
                                        const TakeRecord& take) override;
  Buffer stored_leaves(const SealRow& /*row*/) override { return {}; }
  Buffer attestations(std::int64_t seal) override;
  std::optional<SealRow> last_seal_up_to(std::int64_t number) override;
  std::optional<SealRow> first_seal_from(std::int64_t number) override;
  std::optional<std::int64_t> first_seq() override;
  std::optional<std::int64_t> last_seq() override;
  std::optional<std::int64_t> seal_reaching(std::int64_t seq) override;
  std::optional<KeyRow> key_row_for(std::int64_t period) override;
  std::optional<KeyRow> key_row_after(std::int64_t period) override;
  std::optional<std::int64_t> count_keys(RowSpan first_periods) override;
  std::optional<std::int64_t> count_key_paths(RowSpan /*periods*/) override { return 0; }

 private:
  // What the first chunk with records in a span holds of it.
  struct Stretch {
    SealedBatch found;  // Without a seal.
    std::optional<RowSpan> rest;
  };
  enum class Wanted { kRedactions, kRecordsToo };

  const std::vector<segment::ChunkEntry>& entries() const { return chunks_.index().chunks; }

  // Each gives the number of chunks if there is none.
  std::size_t chunk_reaching_seal(std::int64_t number) const;
  std::size_t chunk_reaching_seq(std::int64_t seq) const;

  Stretch read_stretch(RowSpan seqs, Wanted wanted);
  std::optional<SealRow> outermost_seal(std::optional<SealRow>& kept, std::size_t chunk, bool is_last);

  segment::ChunkReader& chunks_;

  // A check of many segments asks each for these again and again, long before and after it reads the rest.
  std::mutex outermost_mutex_;
  std::optional<SealRow> first_seal_;
  std::optional<SealRow> last_seal_;
};

}  // namespace ratchetlog
