#include "verifier/index/sifting.hpp"

namespace ratchetlog::indexing {
namespace {

// A seal's two signatures take as long as this many records.
constexpr std::int64_t kRecordsPerSeal = 160;

// A batch with a match brings the seals on either side of it too.
constexpr std::int64_t kSealsPerMatch = 3;

// Follows the seals of one block at a time, and drops a block unless all are there and linked.
class Sifter {
 public:
  explicit Sifter(const std::vector<const Block*>& blocks) : rest_(blocks) {}

  void add(const Seal& seal) {
    while (!rest_.empty() && seal.number > rest_.front()->seals.last) finish_block();
    if (rest_.empty() || seal.number < rest_.front()->seals.first) return;
    const Block& block = *rest_.front();
    is_linked_ = seal.number == block.seals.first ||
                 (is_linked_ && seal.number == number_ + 1 && seal.previous == hash_);
    is_whole_ = is_linked_ && seal.number == block.seals.last && fingerprint_of(seal) == block.fingerprint;
    number_ = seal.number;
    hash_ = seal.hash();
  }

  void add(const Entry& entry) {
    if (!rest_.empty() && rest_.front()->seqs().contains(entry.seq)) with_matches_.insert(number_);
  }

  SiftedBlocks finish() {
    if (!rest_.empty()) finish_block();
    return std::move(sifted_);
  }

 private:
  void finish_block() {
    if (is_whole_) sifted_.emplace(rest_.front(), with_matches_);
    with_matches_.clear();
    is_linked_ = is_whole_ = false;
    rest_ = rest_.subspan(1);
  }

  std::span<const Block* const> rest_;
  std::int64_t number_ = 0;
  Digest hash_{};
  bool is_linked_ = false;
  bool is_whole_ = false;
  std::set<std::int64_t> with_matches_;
  SiftedBlocks sifted_;
};

}  // namespace

bool is_worth_sifting(const Block& block, std::int64_t most_matches) {
  const std::int64_t seals = block.seals.last - block.seals.first + 1;
  const std::int64_t spared = std::min(seals, kMaxOrdinal / kRecordsPerSeal) - kSealsPerMatch * most_matches;
  return 2 * spared > seals && spared * kRecordsPerSeal > 2 * block.records();
}

SiftedBlocks sift(const std::vector<const Block*>& blocks, Verification& verification,
                  const RecordPredicate& may_be_wanted) {
  if (blocks.empty()) return {};
  const auto all_others = std::make_shared<EarlierCheck>();
  std::int64_t next = 0;
  for (const Block* block : blocks) {
    if (const auto before = RowSpan::between(next, block->seals.first)) skip_seals(*all_others, *before);
    next = block->seals.last + 1;
  }
  std::int64_t end = next;
  for (const PinnedStore* pinned : verification.stores()) {
    if (pinned->end().newest_seal)
      end = std::max(end, std::min(pinned->end().newest_seal->seal.number, kMaxOrdinal));
  }
  skip_seals(*all_others, {next, end});

  Sifter sifter(blocks);
  const Findings found = verification.preview(
      {.earlier_check = all_others},
      [&](const Entry& entry) {
        if (entry.trust == Trust::kTampered || may_be_wanted(entry.record)) sifter.add(entry);
      },
      [&](const Seal& seal) { sifter.add(seal); }, may_be_wanted);
  SiftedBlocks sifted = sifter.finish();
  // A record that is gone shows only as a finding.
  for (const Finding& finding : found.list()) {
    std::erase_if(sifted, [&](const auto& each) { return concerns(finding, *each.first); });
  }
  return sifted;
}

void skip_all_but(EarlierCheck& check, RowSpan seals, const std::set<std::int64_t>& kept) {
  for (const std::int64_t seal : kept) {
    if (const auto before = RowSpan::between(seals.first, seal)) skip_seals(check, *before);
    seals.first = seal + 1;
  }
  if (seals.first <= seals.last) skip_seals(check, seals);
}

}  // namespace ratchetlog::indexing
