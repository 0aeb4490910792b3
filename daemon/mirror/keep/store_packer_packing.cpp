// From the front of a store to a new segment.
#include "daemon/mirror/keep/store_packer.hpp"
#include "schema/log/chain/step_keys.hpp"
#include "schema/source/stored_tree.hpp"
#include "schema/store/seal_search.hpp"

namespace ratchetlog::mirror {
namespace {

// A redaction copies a whole segment while the feed waits.
constexpr std::int64_t kMostRecordsInSegment = 1 << 21;
constexpr std::int64_t kMostSealsInSegment = 1 << 17;
constexpr std::size_t kMostTextInSegment = 512 << 20;

// What is read under the lock at a time.
constexpr std::size_t kSealsInReadingStep = 1024;
constexpr std::size_t kTextInReadingStep = 4 << 20;

}  // namespace

// The seals that go into one segment, as far as they have been read.
struct StorePacker::Stretch {
  struct Read {
    std::vector<KeyRow> keys;  // That the segment lacks so far.
    SealedBatch batch;
    Buffer attestations;
  };

  std::int64_t from = 0;  // Where the segments end. A hole may lie between that and `first`.
  std::int64_t next = 0;  // The first seal that has not been read.
  std::int64_t limit = 0;
  std::int64_t pruned_before = 0;
  bool is_complete = false;
  std::optional<Seal> first;
  Seal last;
  Micros first_arrived_at = 0;
  std::int64_t records = 0;
  std::size_t text = 0;
  StretchCounts counts;
  Digest key_identity{};  // That signs the period of `last`.
  std::vector<Read> unwritten;
};

// The mirror's check of new seals needs the one before them, the last deadline, and the step key in force.
std::int64_t StorePacker::first_seal_to_keep(StoreWriter& store) const {
  std::int64_t number = last_closing_seal_number(store.database());
  if (!is_fork_) number = std::min(number, job_.sound_before - 1);
  while (const std::optional<SealRow> row = store.queries().newest_seal(number)) {
    if (!keeps_step_key(row->seal) || row->seal.number % kSealsPerStepLink == 0) return row->seal.number;
    number = row->seal.number - 1;
  }
  return 0;
}

// Packing waits until a store has twice as much as it must keep, and a segment spans no more than that
// either.
bool StorePacker::admits(Stretch& stretch, const Seal& seal) {
  const Micros arrived_at =
      arrival_of(seal).value_or(seal.sealed_at <= job_.latest_now ? std::max<Micros>(seal.sealed_at, 0) : 0);
  if (!stretch.first) {
    stretch.first_arrived_at = arrived_at;
    return arrived_at <= job_.earliest_now - 2 * job_.pack_after;
  }
  return arrived_at < stretch.first_arrived_at + job_.pack_after && stretch.records < kMostRecordsInSegment &&
         stretch.counts.seals < kMostSealsInSegment && stretch.text < kMostTextInSegment;
}

void StorePacker::read_some(Stretch& stretch, StoreWriter& store) {
  StoreQueries& queries = store.queries();
  const auto key_of = [&](std::int64_t period) {
    std::optional<KeyRow> key = queries.key_row_for(period);
    if (!key) throw Error("{}: the key of period {} is damaged", file_.string(), period);
    return *std::move(key);
  };
  const std::size_t text_before = stretch.text;
  stretch.is_complete = true;
  while (stretch.unwritten.size() < kSealsInReadingStep && stretch.text < text_before + kTextInReadingStep) {
    std::optional<SealRow> row = queries.oldest_seal(stretch.next);
    if (!row || !row->sound) throw Error("{}: is damaged from seal {} on", file_.string(), stretch.next);
    // Nothing checks a fork's store, and a hole that may yet be filled must stay in it.
    const bool follows_gap = is_fork_ && stretch.next > 0 && row->seal.number > stretch.next &&
                             !row->seal.extensions.discontinuity && row->seal.period >= stretch.pruned_before;
    if (follows_gap) return;
    stretch.next = row->seal.number;
    if (stretch.next >= stretch.limit) return;

    Stretch::Read read;
    Seal seal = row->seal;
    if (!stretch.first || seal.period != stretch.last.period) {
      const KeyRow key = key_of(seal.period);
      if (!stretch.first) read.keys = lineage_of(queries, seal.period);
      stretch.key_identity = key.file.identity();
      read.keys.push_back(key);
    }
    if (seal.extensions.successor) read.keys.push_back(key_of(seal.next_period()));
    seal.log = job_.log;
    seal.key = stretch.key_identity;
    if (!admits(stretch, seal)) return;

    read.batch = queries.batch(*std::move(row)).value();
    read.attestations = queries.attestations(seal.number);
    ++stretch.counts.seals;
    stretch.counts.attestation_bytes += std::ssize(read.attestations);
    stretch.counts.redactions += std::ssize(read.batch.redactions);
    if (stretch.records == 0 && !seal.closes() && read.attestations.empty()) {
      if (const auto frontier = frontier_at(queries, seal.first_seq))
        read.attestations = to_buffer(frontier->nodes());
    }
    stretch.records += seal.count;
    for (const RecordRow& each : read.batch.records)
      stretch.text += segment::RecordFrameWriter::estimate(each.record);
    stretch.unwritten.push_back(std::move(read));
    if (!stretch.first) stretch.first = seal;
    stretch.next = seal.number + 1;
    stretch.last = std::move(seal);
  }
  stretch.is_complete = false;
}

// False if the store has changed since it was read. Above all, a redacted record must not come back.
bool StorePacker::publish(const Stretch& stretch, const CheckedSegment& segment) {
  const Seal& first = stretch.first.value();
  bool is_published = false;
  with_store([&](StoreWriter& store) {
    const StretchCounts counts = count_stretch(store.database(), {stretch.from, stretch.next - 1},
                                               {first.first_seq, stretch.last.end_seq() - 1});
    is_published = segment.is_in_place() && counts == stretch.counts;
    if (is_published) PackedHistory(file_).add_draft(first.number, stretch.next);
  });
  return is_published;
}

bool StorePacker::pack() {
  Stretch stretch;
  with_store([&](StoreWriter& store) {
    stretch.next = stretch.from = PackedHistory(file_).end();
    stretch.limit = first_seal_to_keep(store);
    stretch.pruned_before =
        store.queries().newest_seal().value_or(SealRow()).seal.extensions.pruned_before.value_or(0);
    if (stretch.next < stretch.limit) read_some(stretch, store);
  });
  if (!stretch.first) return false;

  CheckedSegment segment(PackedHistory(file_).draft());
  for (;;) {
    for (const Stretch::Read& read : std::exchange(stretch.unwritten, {})) {
      for (const KeyRow& key : read.keys) segment.add_key(key);
      segment.add_batch(read.batch, read.attestations);
    }
    if (stop_) return false;
    if (stretch.is_complete) break;
    with_store([&](StoreWriter& store) { read_some(stretch, store); });
  }
  try {
    segment.finish();
  } catch (const Error&) {
    if (segment.is_in_place()) throw;
  }
  if (!publish(stretch, segment)) return true;
  ++result_.packed;
  arrival_or_now(stretch.last);
  return true;
}

}  // namespace ratchetlog::mirror
