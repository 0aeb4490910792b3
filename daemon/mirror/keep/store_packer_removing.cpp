// The two ways in which a mirror removes anything: from a store once it is packed, and a segment once it has
// expired.
#include "daemon/mirror/keep/files.hpp"
#include "daemon/mirror/keep/store_packer.hpp"
#include "schema/store/mirror/folder.hpp"

namespace ratchetlog::mirror {
namespace {

// What is removed under the lock at a time. It is zeroed by way of the WAL.
constexpr std::int64_t kSealsInRemovalStep = 4096;
constexpr std::int64_t kRecordsInRemovalStep = 1 << 17;

// As in an export, so that the store's first records can be proved without the segments.
void keep_frontier_before_first_batch(StoreWriter& store, PackedHistory& packed) {
  const std::optional<std::int64_t> seq = store.queries().first_seq();
  const std::optional<SealRow> row = seq ? store.queries().seal_holding(*seq) : std::nullopt;
  if (!row || row->seal.first_seq == 0 || !store.queries().attestations(row->seal.number).empty()) return;
  if (const auto frontier = packed.frontier_at(row->seal.first_seq))
    store.set_attestations(row->seal.number, frontier->nodes());
}

// Where the first segment that begins after this seal does so.
std::int64_t next_segment_start(PackedHistory& packed, std::int64_t number) {
  std::int64_t start = kMaxOrdinal;
  for (std::size_t index = packed.count(); index > 0 && packed.open(index - 1).seals().first > number;
       --index)
    start = packed.open(index - 1).seals().first;
  return start;
}

}  // namespace

std::optional<Descriptor> StorePacker::lock_out_readers() {
  std::optional<Descriptor> lock = try_lock_out_readers(file_);
  if (!lock) result_.waits_for_reader = true;
  return lock;
}

// False once nothing before `end` is left.
bool StorePacker::remove_some(StoreWriter& store, std::int64_t end) {
  StoreQueries& queries = store.queries();
  PackedHistory packed(file_);
  const Seal oldest = queries.oldest_seal().value().seal;
  const std::int64_t by_records =
      queries.seal_reaching(oldest.first_seq + kRecordsInRemovalStep).value_or(end);
  // A step stays within one segment, so that its last seal speaks for the others.
  const std::optional<SealRow> kept = queries.oldest_seal(
      std::min({end, next_segment_start(packed, oldest.number), oldest.number + kSealsInRemovalStep,
                std::max(by_records, oldest.number + 1)}));
  if (oldest.number >= end || !kept) return false;

  // In case someone has put back an older store, or taken a segment away.
  SealRow last = queries.newest_seal(kept->seal.number - 1).value();
  name_key(last, queries, file_.native());
  const std::optional<PackedHistory::Neighbour> copy = packed.first_seal_from(last.seal.number);
  const bool is_past_retention = job_.retention && arrival_of(last.seal).value_or(job_.latest_now) <=
                                                       job_.earliest_now - *job_.retention;
  if (!kept->sound || !(is_past_retention || (copy && copy->seal.hash() == last.seal.hash())))
    throw Error("{}: seal {} was packed, but no segment has it", file_.string(), last.seal.number);

  remove_front(store, kept->seal);
  if (kept->seal.number < end) return true;
  keep_frontier_before_first_batch(store, packed);
  shrink_if_mostly_empty(store);
  return false;
}

void StorePacker::let_go() {
  const std::int64_t end = PackedHistory(file_).end();
  if (end == 0 || first_seal_in_store() >= end) return;
  const std::optional<Descriptor> lock = lock_out_readers();
  for (bool has_more = lock.has_value(); has_more && !stop_;)
    with_store([&](StoreWriter& store) { has_more = remove_some(store, end); });
}

// A host's dates can only keep a segment longer. One that looks young by them would be missed by `fleet`.
bool StorePacker::has_expired(OpenSegment& segment, Micros retention) {
  const Micros expired_until = job_.earliest_now - retention;
  std::optional<SealRow> last = segment.queries.newest_seal();
  if (last) name_key(*last, segment.queries, segment.file.native());
  if (last && arrival_or_now(last->seal) > expired_until) return false;

  for (std::size_t chunk = 0; chunk < segment.chunks.index().chunks.size(); ++chunk) {
    const auto frame = segment.chunks.seals(chunk);
    if (!frame)
      throw Error("{}: is damaged, so it does not expire; run 'ratchetlog verify'", segment.file.string());
    for (const segment::ChunkSeal& stored : frame->seals) {
      Seal seal = stored.row.seal;
      seal.log = frame->log;
      seal.key = frame->key;
      const bool looks_young =
          !seal.closes() && seal.earliest > expired_until && seal.earliest <= job_.latest_now;
      if (looks_young || arrival_of(seal) > expired_until) return false;
    }
  }
  return true;
}

void StorePacker::expire() {
  if (!job_.retention) return;
  std::optional<Descriptor> readers_lock;
  for (PackedHistory packed(file_); packed.count() > 0 && !stop_; ++result_.expired) {
    if (packed.open(0).seals().last >= packed.end() || !has_expired(packed.open(0), *job_.retention)) return;
    if (!readers_lock) readers_lock = lock_out_readers();
    if (!readers_lock) return;
    const Descriptor lock = lock_log(job_.out, job_.stem, kMinute);
    packed.remove_oldest();
  }
}

}  // namespace ratchetlog::mirror
