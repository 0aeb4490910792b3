// The part of StoreQueries that reads records, in either layout.
#include "schema/store/paging.hpp"

namespace ratchetlog {
namespace {

void absorb(RecordStorage& into, RecordStorage from) {
  into.arena.absorb(std::move(from.arena));
  std::ranges::move(from.blocks, std::back_inserter(into.blocks));
}

// A damaged block stands for its first record, and for as many more as it plausibly claims.
RowSpan claimed_span(std::int64_t first, std::int64_t count, RowSpan within) {
  return first >= 0 && first < kMaxOrdinal ? RowSpan{first, std::min(first + count - 1, within.last)}
                                           : RowSpan::only(first);
}

}  // namespace

Page<RecordRow> StoreQueries::blocks(RowSpan first_seqs) {
  std::optional<RowSpan> spoilt;
  Page<RecordRow> result =
      paging::read_page<RecordRow>(select_records_, first_seqs, [&](Page<RecordRow>& page) {
        Row row(select_records_);
        std::int64_t seq = row.integer();
        const std::int64_t count = row.integer(1, Seal::kMaxCount);
        const Bytes content = row.blob();
        row.expect(seq >= 0 && seq < kMaxOrdinal);
        auto block = row.sound() ? unpack_block(content, static_cast<std::size_t>(count)) : std::nullopt;
        if (!block) {
          spoilt = claimed_span(seq, count, first_seqs);
        } else {
          page.rows.reserve(block->records.size());
          for (const Record& record : block->records) page.rows.push_back({seq++, record, true});
          page.storage.blocks.push_back(std::move(block->plain));
        }
        return paging::kPageBytes;  // One block is a page.
      });
  if (spoilt) result.unreadable = spoilt;
  return result;
}

Page<RecordRow> StoreQueries::records_stored_at(RowSpan seqs) {
  if (layout_ == Layout::kPacked) return blocks(seqs);
  return paging::read_page<RecordRow>(select_records_, seqs, [&](Page<RecordRow>& page) {
    RecordRow& row = page.rows.emplace_back(read_record(Row(select_records_)));
    row.record = page.storage.arena.keep(row.record);
    return page.storage.arena.allocated();
  });
}

Page<RecordRow> StoreQueries::records(RowSpan seqs) {
  if (layout_ == Layout::kRows) return records_stored_at(seqs);
  const auto start =
      first_integer_of(fmt::format("SELECT iif(first_seq + count > {0}, first_seq, {0}) FROM blocks WHERE "
                                   "first_seq <= {0} ORDER BY first_seq DESC",
                                   seqs.first));
  Page<RecordRow> page = blocks({std::min(start.value_or(seqs.first), seqs.first), seqs.last});
  std::erase_if(page.rows, [&](const RecordRow& row) { return !seqs.contains(row.seq); });
  if (page.rest) {
    const std::int64_t reached = !page.rows.empty() ? page.rows.back().seq
                                 : page.unreadable  ? page.unreadable->last
                                                    : page.rest->first - 1;
    page.rest = paging::after(std::max(reached, seqs.first), seqs);
  }
  return page;
}

Page<Redaction> StoreQueries::redactions(RowSpan seqs) {
  return paging::read_page<Redaction>(select_redactions_, seqs, [&](Page<Redaction>& page) {
    page.rows.push_back(read_redaction(select_redactions_));
    return std::size_t{0};
  });
}

std::optional<SealedBatch> StoreQueries::batch(SealRow row) {
  SealedBatch batch{std::move(row)};
  if (batch.row.seal.closes()) return batch;
  const RowSpan seqs = batch.seqs();

  std::size_t bytes = 0;
  for (std::optional<RowSpan> rest = seqs; rest;) {
    if (bytes > Seal::kMaxBytes) {
      batch.unreadable.push_back(*rest);
      break;
    }
    Page<RecordRow> page = records_stored_at(*rest);
    rest = page.rest;
    if (page.unreadable) batch.unreadable.push_back(*page.unreadable);
    if (page.rows.empty()) continue;
    if (page.rows.back().seq > seqs.last ||
        (!batch.records.empty() && page.rows.front().seq <= batch.records.back().seq)) {
      batch.unreadable.push_back({page.rows.front().seq, std::min(page.rows.back().seq, seqs.last)});
      continue;
    }
    for (const RecordRow& each : page.rows) bytes += paging::text_size(each.record);
    batch.records.insert(batch.records.end(), page.rows.begin(), page.rows.end());
    absorb(batch.storage, std::move(page.storage));
  }
  for (std::optional<RowSpan> rest = seqs; rest;) {
    Page<Redaction> page = redactions(*rest);
    rest = page.rest;
    std::ranges::move(page.rows, std::back_inserter(batch.redactions));
  }

  if (std::ssize(batch.records) < batch.row.seal.count) {
    // A prune or a redaction may have come since the seal was read.
    if (count_rows("seals", RowSpan::only(batch.row.seal.number)) == 0) return std::nullopt;
    if (auto now = seal(batch.row.seal.number)) batch.row.attachments = std::move(now->attachments);
  }
  if (!batch.unreadable.empty()) paging::forget_damaged_pages(database_);
  batch.row.attachments.leaves = stored_leaves(batch.row);
  return batch;
}

std::optional<std::int64_t> StoreQueries::first_seq() {
  const auto record =
      first_integer_of(layout_ == Layout::kRows ? "SELECT seq FROM records ORDER BY seq"
                                                : "SELECT first_seq FROM blocks ORDER BY first_seq");
  const auto redacted = first_integer_of("SELECT seq FROM redactions ORDER BY seq");
  return record && redacted ? std::min(record, redacted) : std::max(record, redacted);
}

std::optional<std::int64_t> StoreQueries::last_seq() {
  const auto record =
      first_integer_of(layout_ == Layout::kRows ? "SELECT seq FROM records ORDER BY seq DESC"
                                                : "SELECT max(first_seq, CAST(first_seq + count - 1 AS "
                                                  "INTEGER)) FROM blocks ORDER BY first_seq DESC");
  return std::max(record, first_integer_of("SELECT seq FROM redactions ORDER BY seq DESC"));
}

}  // namespace ratchetlog
