#include "verifier/rules/anchor_check.hpp"

namespace ratchetlog {

bool AnchorCheck::add(const SealGroup& group) {
  const Seal& seal = group.seal();
  const bool follows = !last_ || check_link(seal);
  if (group.copies.size() > 1) compare_copies(group);
  if (seal.closes() && request_.accepted.contains(group.hash())) match(seal);

  const LogKeyPtr line = given_keys_.key_for(seal.period);
  if (last_ && line && line->file().is_fresh() && line->file().first_period() > last_->period)
    line_began_ = last_->number + 1;
  last_ = seal;
  last_key_ = group.key;
  last_hashes_.clear();
  for (const SealCopy& copy : group.copies) {
    if (copy.hash) last_hashes_.push_back(*copy.hash);
  }
  return follows;
}

void AnchorCheck::add_rejected(const SealGroup& group) {
  for (const SealCopy& copy : group.copies) {
    const LogKeyPtr line = last_ && copy.row.sound ? given_keys_.key_for(copy.row.seal.period) : nullptr;
    if (!line || line->file().first_period() <= last_->period || old_key_checks_left_ == 0) continue;
    --old_key_checks_left_;
    Seal seal = copy.row.seal;
    if (last_key_->authenticate(seal, copy.row.signature)) contradict(last_->number + 1, seal);
  }
}

// Either side of a broken link may be the forged one.
bool AnchorCheck::check_link(const Seal& seal) {
  const bool names_none = seal.extensions.discontinuity && seal.previous == Digest{};
  const bool is_broken = seal.number == last_->number + 1
                             ? !names_none && std::ranges::count(last_hashes_, seal.previous) == 0
                             : seal.period < last_->next_period() || seal.first_seq < last_->end_seq();
  if (!is_broken || is_explained_by_break_in(*last_)) return true;
  contradict(seal.number, seal);
  return false;
}

// What two histories share before they part is in no more doubt than it was.
void AnchorCheck::compare_copies(const SealGroup& group) {
  const Seal& shown = group.seal();
  for (const SealCopy& copy : group.copies) {
    if (!copy.hash) continue;
    Agreement& agreement = agreements_[copy.pinned];
    if (copy.hash == group.hash()) {
      agreement = {shown.number};
    } else if (!std::exchange(agreement.has_parted, true) && copy.row.seal.previous != shown.previous &&
               !is_explained_by_break_in(copy.row.seal)) {
      doubt(shown.number, std::max(line_began_, agreement.last_number + 1));
    }
  }
}

void AnchorCheck::contradict(std::int64_t at, const Seal& other) {
  if (!is_explained_by_break_in(other)) doubt(at, line_began_);
}

// Otherwise an intruder could put the whole past in doubt, by forking the part that he is known to hold.
bool AnchorCheck::is_explained_by_break_in(const Seal& seal) const {
  const BreakIn& break_in = report_.break_in;
  if (break_in.period && seal.period >= *break_in.period) return true;
  if (!break_in.time || trusted_.contains(seal.period)) return false;
  return seal.sealed_at >= *break_in.time - kErasureMargin || trusted_.contains(seal.period - 1);
}

void AnchorCheck::doubt(std::int64_t at, std::int64_t floor) {
  const std::int64_t first = anchors_.contradict(at, floor);
  if (first >= at || std::exchange(has_noted_, true)) return;
  report_.notes.push_back(
      fmt::format("Entries are suspect from {} on, as nothing shows where the two histories part. An earlier "
                  "--checkpoint that matches would narrow that.",
                  first == 0 ? "the beginning" : describe("seal", RowSpan::only(first))));
}

void AnchorCheck::finish() {
  if (!anchors_.conflict_with_witness) return;
  doubt(*anchors_.conflict_with_witness, 0);
  anchors_.doubt_from(*anchors_.conflict_with_witness);
}

}  // namespace ratchetlog
