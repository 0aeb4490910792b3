#include "daemon/seal/chain_head.hpp"

#include "schema/log/chain/step_keys.hpp"
#include "schema/log/format/tail.hpp"

namespace ratchetlog {
namespace {

// A start reads back this far, and must find both a frontier and a seal that names the step key.
static_assert(ChainHead::kSealsPerFrontier == kSealsPerStepLink);

void keep_frontier(SealDraft& draft) {
  ChainHead& head = draft.head;
  head.records_since_frontier = draft.seal().closes() ? 0 : 1;
  draft.commit.attachments.frontier.assign(head.tree.nodes().begin(), head.tree.nodes().end());
}

// Puts `seal`, which has what is particular to its kind, at `head`, whose tree already has its records.
SealDraft draft_at(ChainHead head, Seal seal, const Signer& signer, Micros now) {
  seal.log = signer.log();
  seal.key = signer.identity();
  seal.number = head.next.number;
  seal.period = head.next.period;
  seal.sealed_at = now;
  seal.run = head.next.continues_run(seal) ? head.next.run : seal.number;
  seal.first_seq = head.next.seq;
  seal.root = head.tree.root();
  seal.previous = head.next.previous;
  seal.extensions.pruned_before = head.pruned_before;

  // A closing seal keeps the frontier because pruning spares it. An idle period adds nothing to keep.
  head.records_since_frontier += seal.count;
  seal.keeps_frontier = head.records_since_frontier >= (seal.closes() ? 1 : ChainHead::kRecordsPerFrontier) ||
                        seal.number % ChainHead::kSealsPerFrontier == 0;
  if (seal.keeps_frontier) seal.extensions.bookmarks = head.bookmarks;

  SealDraft draft{{.seal = std::move(seal)}, std::move(head)};
  if (draft.seal().keeps_frontier) keep_frontier(draft);
  return draft;
}

void attach_opening(Commit& commit, const TailOpening& opening) {
  commit.token = opening.token;
  if (commit.seal.stops()) commit.copied_secret = opening.period_secret;
}

}  // namespace

SealDraft ChainHead::draft_batch(const Signer& signer, Micros now, SealKind kind, PreparedRecords prepared,
                                 const Bookmarks& moved) const {
  ChainHead extended = *this;
  extended.tree.append(prepared.range);
  for (const auto& [name, place] : moved) extended.bookmarks[name] = place;

  SealDraft draft = draft_at(std::move(extended),
                             {.kind = kind,
                              .count = std::ssize(prepared.records),
                              .earliest = prepared.earliest,
                              .latest = prepared.latest,
                              .batch = batch_digest(prepared.range),
                              .extensions = {.bookmarks = moved}},
                             signer, now);
  draft.commit.records = prepared.records;
  draft.commit.blocks = std::move(prepared.blocks);
  draft.commit.attachments.seed = prepared.seed;
  draft.commit.attachments.leaves = std::move(prepared.leaves);
  return draft;
}

SealDraft ChainHead::draft_closing(const Signer& signer, Micros now, const ClosingTerms& terms) const {
  Seal seal{.kind = SealKind::kClosing, .deadline = terms.deadline};
  seal.extensions.discontinuity = terms.discontinuity;
  seal.extensions.archive = unsealed_archive;
  if (terms.successor != nullptr) seal.extensions.successor = terms.successor->identity();
  SealDraft draft = draft_at(*this, std::move(seal), signer, now);
  if (terms.successor != nullptr) draft.commit.keys.push_back(terms.successor);
  return draft;
}

SealDraft ChainHead::take_up(const PendingClosing& saved, const PublicKeyFile* successor) const {
  SealDraft draft{{.seal = saved.seal}, *this};
  if (saved.seal.keeps_frontier) keep_frontier(draft);
  if (successor != nullptr) draft.commit.keys.push_back(successor);
  draft.head.pruned_before = std::max(pruned_before, saved.seal.extensions.pruned_before);
  attach_opening(draft.commit, {saved.token, saved.next_secret.expose()});
  return draft;
}

void SealDraft::complete(const TailOpening& opening, const StepKey* key) {
  attach_opening(commit, opening);
  commit.seal.tail = tail_commitment(opening.token, opening.period_secret);
  if (key == nullptr) return;

  StepLink& link = commit.seal.extensions.step;
  const bool is_in_force = head.step_key == key->public_key();
  if (!seal().stops())
    link.next_key = is_in_force ? key->next_after(seal().tail).public_key() : key->public_key();
  if (is_in_force) link.signature = key->sign(step_link_message(seal()));
}

void SealDraft::sign(Signer& signer) {
  commit.signature = signer.sign(seal());
  if (seal().extensions.archive) head.unsealed_archive.reset();
  if (!keeps_step_key(seal())) head.step_key = seal().extensions.step.next_key;
  head.next = ChainPosition::after(seal(), seal().hash());
}

}  // namespace ratchetlog
