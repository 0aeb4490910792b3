#include "daemon/output/segments/segment_cutter.hpp"

#include <random>

#include "daemon/files/shipped_path.hpp"
#include "schema/store/seal_search.hpp"
#include "schema/store/segment/queries.hpp"
#include "schema/store/slice/copy.hpp"
#include "schema/store/transactions.hpp"

namespace ratchetlog::output {
namespace {

std::string unused_path_for(const Buffer& bytes) {
  const auto read = [&](std::uint64_t offset, std::size_t count) {
    return to_buffer(Bytes(bytes).subspan(offset, count));
  };
  segment::ChunkReader chunks({bytes.size(), read}, "a new segment");
  SegmentQueries queries(chunks);
  return shipped_path_of(queries, bytes, fmt::format("{:08x}", std::random_device()()));
}

}  // namespace

Digest SegmentCutter::log() {
  const std::optional<PublicKeyFile> key = store_.queries.key_for(0);
  if (!key) throw Error("the store's first key is damaged; run 'ratchetlog verify'");
  return key->log();
}

std::optional<std::int64_t> SegmentCutter::first_from(std::int64_t number) {
  const ReadTransaction one_state(store_.database);
  const std::optional<SealRow> first = store_.queries.oldest_seal(number);
  return first ? std::optional(first->seal.number) : std::nullopt;
}

std::optional<OutgoingSegment> SegmentCutter::cut(RowSpan seals) {
  const StoreReader reader = [this](const auto& query) {
    if (cancelled_) throw Error("cancelled");
    const ReadTransaction one_state(store_.database);
    query(store_.queries);
  };
  // A gap or a damaged seal spoils the attempt, and the next one ends before it.
  while (seals.first <= seals.last) {
    OutgoingSegment made{.seals = {seals.first, seals.first - 1}};
    const Slicing slicing{.seals = seals,
                          .on_copied = [&](const Seal& seal) { made.seals.last = seal.number; },
                          .is_enough = [&] { return made.bytes.size() >= kEnoughBytes; }};
    try {
      copy_slice_as_segment({&reader, 1}, slicing, [&](Bytes more) {
        made.bytes.insert(made.bytes.end(), more.begin(), more.end());
      });
    } catch (const DamagedSlice&) {
      seals = made.seals;
      continue;
    }
    made.path = unused_path_for(made.bytes);
    return made;
  }
  return std::nullopt;
}

std::map<std::int64_t, std::int64_t> SegmentCutter::attestation_lengths(RowSpan seals, std::int64_t most) {
  return attestation_sizes(store_.database, seals, most);
}

}  // namespace ratchetlog::output
