#include "schema/store/block_placer.hpp"

#include "schema/store/tables.hpp"

namespace ratchetlog {
namespace {

// See "B-tree Pages" in SQLite's file format.
constexpr std::size_t kRoomInNewPage = sql::kPageSize - 8;
constexpr std::size_t kLargestWholeRow = sql::kPageSize - 35;
constexpr std::size_t kBytesAroundBlock = 20;

// Two blocks compress worse than one, so less room than this is better left empty.
constexpr std::size_t kRoomWorthFilling = sql::kPageSize / 5;
constexpr int kMostTrials = 3;

std::size_t row_size_of(const Block& block) { return block.bytes.size() + kBytesAroundBlock; }

std::int64_t pages_in_use(Database& database) {
  return database.integer("PRAGMA page_count") - database.integer("PRAGMA freelist_count");
}

// A block of the first records that nearly fills `room`, which is too little for `whole`.
std::optional<Block> block_to_fill(std::size_t room, const Block& whole, std::span<const Record> records) {
  std::optional<Block> best;
  std::pair<std::size_t, std::size_t> fits{0, 0};  // A number of records, and the size of their row.
  std::pair<std::size_t, std::size_t> too_many{whole.count, row_size_of(whole)};
  for (int trial = 0; trial < kMostTrials && too_many.first - fits.first > 1; ++trial) {
    // Later records compress better than the first, so a straight line aims too high.
    const std::size_t aim = best ? room : room - room / 6;
    const std::size_t more =
        (too_many.first - fits.first) * (aim - fits.second) / (too_many.second - fits.second);
    const std::size_t count = fits.first + std::max<std::size_t>(more, 1);
    std::vector<Block> blocks = pack_blocks(records.first(count));
    if (blocks.size() != 1) break;
    const std::size_t size = row_size_of(blocks.front());
    (size <= room ? fits : too_many) = {count, size};
    if (size <= room) best = std::move(blocks.front());
  }
  return best;
}

}  // namespace

void BlockPlacer::append(Database& database, const Block& block, std::span<const Record> records,
                         const Insert& insert) {
  const std::size_t size = row_size_of(block);
  const bool pays =
      room_ >= kRoomWorthFilling && size > room_ && size <= kLargestWholeRow && records.size() == block.count;
  const std::optional<Block> first = pays ? block_to_fill(room_, block, records) : std::nullopt;
  if (!first) return place(database, block, insert);
  place(database, *first, insert);
  for (const Block& rest : pack_blocks(records.subspan(first->count))) place(database, rest, insert);
}

// A row that does not fit begins a new page. Only rows that are worth cutting are worth finding that out for.
void BlockPlacer::place(Database& database, const Block& block, const Insert& insert) {
  const std::size_t size = row_size_of(block);
  const bool is_watched = size >= kRoomWorthFilling / 2 && size <= kLargestWholeRow;
  const std::int64_t pages = is_watched ? pages_in_use(database) : 0;
  insert(block);
  if (is_watched && pages_in_use(database) > pages) room_ = kRoomInNewPage;
  room_ -= std::min(size, room_);
}

}  // namespace ratchetlog
