#include "verifier/index/block_maker.hpp"

namespace ratchetlog::indexing {
namespace {

// What else a search must read, counted in short records.
constexpr std::int64_t kCostOfSeal = 2;
constexpr std::size_t kBytesThatCostOne = 512;

// Only a huge batch of words that all differ gets that far.
constexpr std::size_t kMostBuilderMemory = 128 << 20;

}  // namespace

BlockMaker::BlockMaker(Verification& verification, const EarlierCheck& known, std::int64_t block_cost,
                       PartBuilder& builder, std::function<void()> between_blocks)
    : verification_(verification),
      known_(known),
      block_cost_(block_cost),
      builder_(builder),
      between_blocks_(std::move(between_blocks)) {
  for (const PinnedStore* pinned : verification.stores())
    pruned_before_ = std::max(pruned_before_, pinned->pruned_before());
}

void BlockMaker::add(const Seal& seal) {
  // What was found since the last seal is about that one's batch, or this seal, or the link between them.
  const std::size_t findings = verification_.findings().added();
  const bool follows_finding = std::exchange(findings_seen_, findings) != findings && last_;
  const bool follows_gap = last_ && seal.number != last_->number + 1;
  if (follows_finding) abandon();

  if (follows_finding || known_.skipped_around(seal.number) != nullptr || must_be_seen_again(seal)) {
    close();
  } else {
    if (!fits_open_block(seal, follows_gap)) {
      close();
      between_blocks_();
      open_ = {.seals = RowSpan::only(seal.number),
               .first_seq = seal.first_seq,
               .is_pruned = follows_gap && seal.closes() && seal.period < pruned_before_,
               .checked_at = verification_.request().present()};
    }
    extend_open_block(seal);
  }
  last_ = seal;
}

// Whether a break was accepted is for each search to say, and a new key bounds what a fork puts in doubt.
bool BlockMaker::must_be_seen_again(const Seal& seal) const {
  const std::set<Digest>& accepted = verification_.request().accepted;
  const bool is_first_and_faulted = !last_ && findings_seen_ > 0;
  return is_first_and_faulted || seal.extensions.discontinuity || (last_ && last_->key != seal.key) ||
         (!accepted.empty() && accepted.contains(seal.hash()));
}

bool BlockMaker::fits_open_block(const Seal& seal, bool follows_gap) const {
  if (!open_) return false;
  if (open_->is_pruned) return seal.closes() && seal.period < pruned_before_;
  return !follows_gap && (open_->batch_count == 0 || cost_ + seal.count + kCostOfSeal <= block_cost_) &&
         cost_ <= block_cost_;
}

void BlockMaker::extend_open_block(const Seal& seal) {
  Block& block = *open_;
  block.seals.last = seal.number;
  block.end_seq = seal.end_seq();
  cost_ += seal.count + kCostOfSeal;
  if (block.batch_count == 0) block.period = seal.period;
  if (seal.closes()) return;
  if (block.batch_count++ == 0) {
    block.batches.first = seal.number;
    block.times = {seal.earliest, seal.latest};
  }
  block.batches.last = seal.number;
  block.times = {std::min(block.times.first, seal.earliest), std::max(block.times.last, seal.latest)};
}

void BlockMaker::add(const Entry& entry) {
  if (!open_) return;
  if (entry.trust == Trust::kTampered || builder_.memory() > kMostBuilderMemory) return abandon();
  if (entry.redacted != nullptr) open_->redactions += redaction_mark(entry.seq);
  builder_.add(entry.record);
  ++entries_;
  cost_ += static_cast<std::int64_t>(entry.record.raw.size() / kBytesThatCostOne);
}

bool BlockMaker::finish() {
  const auto concerns_open_block = [&](const Finding& finding) { return concerns(finding, *open_); };
  if (open_ && std::ranges::any_of(verification_.findings().list(), concerns_open_block)) abandon();
  return close();
}

bool BlockMaker::close() {
  // A prune can take a batch away during the walk.
  const bool is_whole = open_ && entries_ == open_->records();
  if (is_whole) {
    open_->fingerprint = fingerprint_of(*last_);
    builder_.close_block(*open_);
    records_indexed_ += entries_;
  }
  abandon();
  return is_whole;
}

void BlockMaker::abandon() {
  builder_.abandon_block();
  open_.reset();
  entries_ = cost_ = 0;
}

}  // namespace ratchetlog::indexing
