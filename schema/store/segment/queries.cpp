#include "schema/store/segment/queries.hpp"

namespace ratchetlog {
namespace {

using segment::ChunkEntry;
using segment::ChunkSeal;

constexpr std::size_t kSealBytesInPage = 1 << 20;

std::int64_t number_in_chunk(const ChunkSeal& stored) { return stored.row.seal.number; }
std::int64_t end_seq_in_chunk(const ChunkSeal& stored) { return stored.row.seal.end_seq(); }
std::int64_t first_period_of(const KeyRow& key) { return key.file.first_period(); }

std::optional<RowSpan> part_after(std::int64_t number, RowSpan span) {
  return number < span.last ? std::optional(RowSpan{number + 1, span.last}) : std::nullopt;
}

RowSpan common_part(RowSpan one, RowSpan other) {
  return {std::max(one.first, other.first), std::min(one.last, other.last)};
}

}  // namespace

std::size_t SegmentQueries::chunk_reaching_seal(std::int64_t number) const {
  const auto found = std::ranges::lower_bound(entries(), number, {},
                                              [](const ChunkEntry& each) { return each.extent.seals.last; });
  return static_cast<std::size_t>(found - entries().begin());
}

std::size_t SegmentQueries::chunk_reaching_seq(std::int64_t seq) const {
  const auto found = std::ranges::upper_bound(entries(), seq, {},
                                              [](const ChunkEntry& each) { return each.extent.end_seq; });
  return static_cast<std::size_t>(found - entries().begin());
}

Page<SealRow> SegmentQueries::seals(RowSpan numbers, std::size_t most) {
  Page<SealRow> page;
  const std::size_t chunk = chunk_reaching_seal(numbers.first);
  if (chunk == entries().size() || !entries()[chunk].extent.seals.overlaps(numbers)) return page;
  const RowSpan wanted = common_part(entries()[chunk].extent.seals, numbers);
  if (auto first =
          chunk == 0 && wanted.first == entries()[0].extent.seals.first ? oldest_seal() : std::nullopt) {
    page.rest = part_after(wanted.first, numbers);
    page.rows.push_back(*std::move(first));
    return page;
  }

  page.rest = part_after(wanted.last, numbers);
  const auto frame = chunks_.seals(chunk);
  if (!frame) {
    page.unreadable = wanted;
    return page;
  }
  std::size_t bytes = 0;
  for (auto each = std::ranges::lower_bound(frame->seals, wanted.first, {}, number_in_chunk);
       each != frame->seals.end() && number_in_chunk(*each) <= wanted.last; ++each) {
    if (!page.rows.empty() && (page.rows.size() >= most || bytes >= kSealBytesInPage)) {
      page.rest = {number_in_chunk(*each), numbers.last};
      break;
    }
    bytes += memory_of(page.rows.emplace_back(each->row));
  }
  return page;
}

std::optional<SealRow> SegmentQueries::outermost_seal(std::optional<SealRow>& kept, std::size_t chunk,
                                                      bool is_last) {
  const std::lock_guard lock(outermost_mutex_);
  if (!kept) {
    const auto frame = chunks_.seals(chunk);
    kept = frame ? (is_last ? frame->seals.back() : frame->seals.front()).row : SealRow{.sound = false};
    if (memory_of(*kept) > segment::kMostKeptWhileIdle) return std::exchange(kept, std::nullopt);
  }
  return kept->sound ? kept : std::nullopt;
}

std::optional<SealRow> SegmentQueries::first_seal_from(std::int64_t number) {
  const std::size_t chunk = chunk_reaching_seal(number);
  if (chunk == entries().size()) return std::nullopt;
  if (number <= entries().front().extent.seals.first) return outermost_seal(first_seal_, chunk, false);
  const auto frame = chunks_.seals(chunk);
  if (!frame) return std::nullopt;
  return std::ranges::lower_bound(frame->seals, number, {}, number_in_chunk)->row;
}

std::optional<SealRow> SegmentQueries::last_seal_up_to(std::int64_t number) {
  if (entries().empty() || number < entries().front().extent.seals.first) return std::nullopt;
  if (number >= entries().back().extent.seals.last)
    return outermost_seal(last_seal_, entries().size() - 1, true);
  std::size_t chunk = chunk_reaching_seal(number);
  if (number < entries()[chunk].extent.seals.first) --chunk;
  const auto frame = chunks_.seals(chunk);
  if (!frame) return std::nullopt;
  return std::prev(std::ranges::upper_bound(frame->seals, number, {}, number_in_chunk))->row;
}

std::optional<std::int64_t> SegmentQueries::seal_reaching(std::int64_t seq) {
  const std::size_t chunk = chunk_reaching_seq(seq);
  if (chunk == entries().size()) return std::nullopt;
  const auto frame = chunks_.seals(chunk);
  if (!frame) return std::nullopt;
  return number_in_chunk(*std::ranges::upper_bound(frame->seals, seq, {}, end_seq_in_chunk));
}

Buffer SegmentQueries::attestations(std::int64_t seal) {
  const std::size_t chunk = chunk_reaching_seal(seal);
  const auto frame = chunk < entries().size() ? chunks_.seals(chunk) : nullptr;
  if (!frame) return {};
  const ChunkSeal& found = *std::ranges::lower_bound(frame->seals, seal, {}, number_in_chunk);
  return number_in_chunk(found) == seal ? found.attestations : Buffer();
}

SegmentQueries::Stretch SegmentQueries::read_stretch(RowSpan seqs, Wanted wanted) {
  std::size_t chunk = chunk_reaching_seq(seqs.first);
  for (; chunk < entries().size(); ++chunk) {
    const segment::ChunkExtent& extent = entries()[chunk].extent;
    if (extent.records && extent.records->overlaps(seqs)) break;
    if (extent.end_seq > seqs.last) return {};
  }
  if (chunk == entries().size()) return {};
  const RowSpan here = common_part(*entries()[chunk].extent.records, seqs);
  Stretch stretch{.rest = part_after(here.last, seqs)};
  SealedBatch& found = stretch.found;

  const auto seals = chunks_.seals(chunk);
  const auto records = seals && wanted == Wanted::kRecordsToo ? chunks_.records(chunk, *seals) : nullptr;
  if (!records) found.unreadable.push_back(here);
  if (!seals) return stretch;
  found.storage.chunk = records;
  for (auto each = std::ranges::upper_bound(seals->seals, here.first, {}, end_seq_in_chunk);
       each != seals->seals.end() && each->row.seal.first_seq <= here.last; ++each) {
    SealedBatch part = each->with_records(records.get(), here);
    found.records.insert(found.records.end(), part.records.begin(), part.records.end());
    std::ranges::move(part.redactions, std::back_inserter(found.redactions));
  }
  return stretch;
}

Page<Redaction> SegmentQueries::redactions(RowSpan seqs) {
  Stretch stretch = read_stretch(seqs, Wanted::kRedactions);
  return {.rows = std::move(stretch.found.redactions), .rest = stretch.rest};
}

Page<RecordRow> SegmentQueries::records_stored_at(RowSpan seqs) {
  auto [found, rest] = read_stretch(seqs, Wanted::kRecordsToo);
  return {std::move(found.records),
          found.unreadable.empty() ? std::nullopt : std::optional(found.unreadable.front()), rest,
          std::move(found.storage)};
}

// No batch lies in two chunks, so whatever the first lacks is missing.
std::optional<SealedBatch> SegmentQueries::batch(SealRow row) {
  SealedBatch batch;
  if (!row.seal.closes())
    batch = read_stretch({row.seal.first_seq, row.seal.end_seq() - 1}, Wanted::kRecordsToo).found;
  batch.row = std::move(row);
  return batch;
}

// The chunk counts against the cache's limit, and not the caller's.
bool SegmentQueries::stream_whole_batch(RowSpan seqs, const MayHold& /*may_hold*/, const TakeRecord& take) {
  const std::size_t chunk = chunk_reaching_seq(seqs.first);
  const auto seals = chunk < entries().size() && chunks_.is_small(chunk) ? chunks_.seals(chunk) : nullptr;
  if (!seals) return false;
  const ChunkSeal& stored = *std::ranges::upper_bound(seals->seals, seqs.first, {}, end_seq_in_chunk);
  if (RowSpan{stored.row.seal.first_seq, end_seq_in_chunk(stored) - 1} != seqs || !stored.redactions.empty())
    return false;
  const auto frame = chunks_.records(chunk, *seals);
  if (!frame) return false;
  std::size_t place = stored.first_record;
  for (std::int64_t seq = seqs.first; seq <= seqs.last; ++seq) {
    if (!take(seq, frame->records[place++])) return false;
  }
  chunks_.note_streamed(chunk, place - stored.first_record, *seals);
  return true;
}

std::optional<std::int64_t> SegmentQueries::first_seq() {
  for (const ChunkEntry& entry : entries()) {
    if (entry.extent.records) return entry.extent.records->first;
  }
  return std::nullopt;
}

std::optional<std::int64_t> SegmentQueries::last_seq() {
  const auto last = std::find_if(entries().rbegin(), entries().rend(),
                                 [](const ChunkEntry& each) { return each.extent.records.has_value(); });
  return last != entries().rend() ? std::optional(last->extent.records->last) : std::nullopt;
}

std::optional<KeyRow> SegmentQueries::key_row_for(std::int64_t period) {
  const auto held = chunks_.keys();
  const std::vector<KeyRow>& keys = *held;
  if (keys.empty()) return std::nullopt;
  const auto later = std::ranges::upper_bound(keys, period, {}, first_period_of);
  return later == keys.begin() ? *later : *std::prev(later);
}

std::optional<KeyRow> SegmentQueries::key_row_after(std::int64_t period) {
  const auto held = chunks_.keys();
  const std::vector<KeyRow>& keys = *held;
  const auto later = std::ranges::upper_bound(keys, period, {}, first_period_of);
  return later != keys.end() ? std::optional(*later) : std::nullopt;
}

std::optional<std::int64_t> SegmentQueries::count_keys(RowSpan first_periods) {
  return std::ranges::count_if(
      *chunks_.keys(), [&](const KeyRow& key) { return first_periods.contains(first_period_of(key)); });
}

}  // namespace ratchetlog
