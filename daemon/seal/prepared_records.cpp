#include "daemon/seal/prepared_records.hpp"

#include "schema/log/format/leaf.hpp"

namespace ratchetlog {

PreparedRecords PreparedRecords::of(std::int64_t first_seq, std::span<const Record> records,
                                    const Digest& seed, Layout layout) {
  PreparedRecords prepared{records, seed, records.front().received_at, records.front().received_at};
  LeafHasher hasher(seed, first_seq, records.size());
  std::vector<Digest> leaves(records.size());
  for (std::size_t index = 0; index < records.size(); ++index) {
    hasher.add(first_seq + static_cast<std::int64_t>(index), records[index], leaves[index]);
    prepared.earliest = std::min(prepared.earliest, records[index].received_at);
    prepared.latest = std::max(prepared.latest, records[index].received_at);
  }
  hasher.finish();
  prepared.range = merkle::Range::of_leaves(static_cast<std::uint64_t>(first_seq), leaves);
  if (layout == Layout::kRows) {
    prepared.leaves = to_buffer(merkle::concatenated(leaves));
  } else {
    prepared.blocks = pack_blocks(records);
  }
  return prepared;
}

bool PreparedRecords::are(std::int64_t first_seq, std::span<const Record> wanted) const {
  return range.begin() == static_cast<std::uint64_t>(first_seq) && records.data() == wanted.data() &&
         records.size() == wanted.size();
}

}  // namespace ratchetlog
