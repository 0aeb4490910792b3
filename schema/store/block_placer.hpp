// SQLite never lets a row that fits one page straddle two. Blocks of just over half a page, as 1,000 lines a
// second make them, would so leave nearly half of every page empty. This cuts such a block in two, of which
// the first fills the page. Any version reads that, as a batch may always have several blocks.
#pragma once

#include <functional>

#include "schema/log/format/block.hpp"
#include "schema/store/sqlite.hpp"

namespace ratchetlog {

class BlockPlacer {
 public:
  using Insert = std::function<void(const Block&)>;

  // Has `insert` append the block, or others with the same `records`. Unless those are just the block's, it
  // stays whole.
  void append(Database& database, const Block& block, std::span<const Record> records, const Insert& insert);

 private:
  void place(Database& database, const Block& block, const Insert& insert);

  // What the table's last page still takes, or less. A wrong guess only costs space.
  std::size_t room_ = 0;
};

}  // namespace ratchetlog
