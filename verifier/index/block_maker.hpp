// Cuts what a walk hands out into blocks. It leaves out every seal near which the walk found anything, and
// every seal that a verdict may depend on. No block then covers them, so each search checks them again and
// comes to the same findings and labels as without an index.
#pragma once

#include "verifier/index/part_builder.hpp"
#include "verifier/rules/verify.hpp"

namespace ratchetlog::indexing {

class BlockMaker {
 public:
  // The walk of `verification` skips what `known` says. `between_blocks` may empty the builder, and must
  // leave room for a block in it. All must outlive this.
  BlockMaker(Verification& verification, const EarlierCheck& known, std::int64_t block_cost,
             PartBuilder& builder, std::function<void()> between_blocks);

  void add(const Seal& seal);
  void add(const Entry& entry);

  // After the walk. Whether that closed a block, which is then the builder's last.
  bool finish();

  std::int64_t records_indexed() const { return records_indexed_; }

 private:
  bool must_be_seen_again(const Seal& seal) const;
  bool fits_open_block(const Seal& seal, bool follows_gap) const;
  void extend_open_block(const Seal& seal);
  bool close();
  void abandon();

  Verification& verification_;
  const EarlierCheck& known_;
  std::int64_t block_cost_;
  PartBuilder& builder_;
  std::function<void()> between_blocks_;
  std::int64_t pruned_before_ = 0;
  std::size_t findings_seen_ = 0;
  std::optional<Seal> last_;
  std::optional<Block> open_;
  std::int64_t entries_ = 0;  // Of the open block, as is the next.
  std::int64_t cost_ = 0;
  std::int64_t records_indexed_ = 0;
};

}  // namespace ratchetlog::indexing
