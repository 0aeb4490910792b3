#include "daemon/seal/chain_head.hpp"

#include "schema/log/format/tail.hpp"

namespace ratchetlog {

Commit ChainHead::begin(SealKind kind, std::int64_t count) {
  Commit commit;
  Seal& seal = commit.seal;
  seal.number = next.number;
  seal.period = next.period;
  seal.kind = kind;
  seal.first_seq = next.seq;
  seal.count = count;
  seal.root = tree.root();
  seal.previous = next.previous;
  seal.extensions.pruned_before = pruned_before;

  // A closing seal keeps the frontier because pruning spares it. An idle period adds nothing to keep.
  records_since_frontier += count;
  seal.keeps_frontier = records_since_frontier >= (seal.closes() ? 1 : kRecordsPerFrontier) ||
                        seal.number % kSealsPerFrontier == 0;
  if (seal.keeps_frontier) {
    records_since_frontier = seal.closes() ? 0 : 1;
    commit.attachments.frontier.assign(tree.nodes().begin(), tree.nodes().end());
    seal.extensions.bookmarks = bookmarks;
  }
  return commit;
}

Commit ChainHead::begin_batch(SealKind kind, PreparedRecords prepared, const Bookmarks& moved) {
  tree.append(prepared.range);
  for (const auto& [name, place] : moved) bookmarks[name] = place;

  Commit commit = begin(kind, std::ssize(prepared.records));
  commit.seal.earliest = prepared.earliest;
  commit.seal.latest = prepared.latest;
  commit.seal.batch = batch_digest(prepared.range);
  commit.seal.extensions.bookmarks.insert(moved.begin(), moved.end());
  commit.records = prepared.records;
  commit.blocks = std::move(prepared.blocks);
  commit.attachments.seed = prepared.seed;
  commit.attachments.leaves = std::move(prepared.leaves);
  return commit;
}

Commit ChainHead::begin_closing(std::optional<Micros> deadline) {
  Commit commit = begin(SealKind::kClosing, 0);
  commit.seal.deadline = deadline;
  commit.seal.extensions.archive = unsealed_archive;
  return commit;
}

void ChainHead::complete(Seal& seal, Micros now, const Digest& token, Bytes period_secret) const {
  seal.sealed_at = now;
  seal.run = next.continues_run(seal) ? next.run : seal.number;
  seal.tail = tail_commitment(token, period_secret);
}

void ChainHead::finish(Commit& commit, Micros now, const Digest& token, Bytes period_secret, Signer& signer) {
  commit.token = token;
  complete(commit.seal, now, token, period_secret);
  commit.signature = signer.sign(commit.seal);
  if (commit.seal.extensions.archive) unsealed_archive.reset();
  next = ChainPosition::after(commit.seal, commit.seal.hash());
}

}  // namespace ratchetlog
