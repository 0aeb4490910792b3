#include "schema/source/stored_tree.hpp"

#include <bit>

namespace ratchetlog {
namespace {

// The daemon keeps a frontier in every 256th seal.
constexpr std::size_t kMaxSealsBack = 1024;

std::optional<merkle::Range> frontier_kept_by(const SealRow& row) {
  return merkle::Range::frontier(static_cast<std::uint64_t>(row.seal.end_seq()), row.attachments.frontier);
}

// The root over the last `count` nodes of a frontier, and `last` to the right of them.
Digest fold_last(const merkle::Range& frontier, int count, Digest last) {
  const std::vector<Digest> nodes = *merkle::split_digests(frontier.nodes());
  for (auto node = nodes.rbegin(); count-- > 0; ++node) last = merkle::node_hash(*node, last);
  return last;
}

std::optional<Digest> stored_leaf(LogQueries& store, std::int64_t seq) {
  const auto row = store.seal_holding(seq);
  const auto leaves = row ? store.leaves(*row) : std::nullopt;
  if (!leaves) return std::nullopt;
  return leaves->at(static_cast<std::size_t>(seq - row->seal.first_seq));
}

}  // namespace

std::optional<merkle::Range> frontier_before_batch(LogQueries& store, const Seal& batch) {
  const auto size = static_cast<std::uint64_t>(batch.first_seq);
  return merkle::Range::frontier(size, size == 0 ? Buffer() : store.attestations(batch.number));
}

std::optional<merkle::Range> frontier_at(LogQueries& store, std::int64_t size) {
  if (size == 0) return merkle::Range();
  std::optional<merkle::Range> tree;
  std::vector<merkle::Range> batches;  // Latest first.
  std::int64_t reached = size;
  std::optional<std::int64_t> number = store.seal_reaching(size - 1);
  // A period's last batch leaves the frontier to its closing seal.
  if (const auto next = number ? store.seal(*number + 1) : std::nullopt;
      next && next->sound && next->seal.end_seq() == size) {
    tree = frontier_kept_by(*next);
  }
  for (std::size_t step = 0; !tree; ++step) {
    const auto row = number && step < kMaxSealsBack ? store.newest_seal(*number) : std::nullopt;
    if (!row || !row->sound || row->seal.end_seq() < reached) return std::nullopt;
    const Seal& seal = row->seal;
    number = seal.number - 1;
    if (seal.end_seq() == reached) tree = frontier_kept_by(*row);
    if (tree || seal.first_seq == reached) continue;

    const auto leaves = seal.first_seq < reached ? store.leaves(*row) : std::nullopt;
    if (!leaves) return std::nullopt;
    const auto count = static_cast<std::size_t>(reached - seal.first_seq);
    reached = seal.first_seq;
    batches.push_back(
        merkle::Range::of_leaves(static_cast<std::uint64_t>(reached), std::span(*leaves).first(count)));
    tree = frontier_before_batch(store, seal);
  }
  for (; !batches.empty(); batches.pop_back()) tree->append(batches.back());
  return tree;
}

// No frontier holds a right child, but the one a record short of it holds all of its parts except the last
// leaf.
std::optional<Digest> subtree_root(LogQueries& store, std::int64_t begin, std::int64_t end) {
  auto frontier = frontier_at(store, end - 1);
  // For a slice's first record, that frontier lies with the batch.
  if (const auto row = frontier ? std::nullopt : store.seal_holding(end - 1);
      row && row->seal.first_seq == end - 1)
    frontier = frontier_before_batch(store, row->seal);
  const auto leaf = stored_leaf(store, end - 1);
  if (!frontier || !leaf) return std::nullopt;
  return fold_last(*frontier, std::popcount(static_cast<std::uint64_t>(end - 1 - begin)), *leaf);
}

std::optional<std::vector<Digest>> consistency_proof(LogQueries& store, std::int64_t old_size,
                                                     std::int64_t new_size) {
  std::vector<Digest> proof;
  if (old_size == new_size) return proof;
  const auto older = frontier_at(store, old_size);
  if (!older) return std::nullopt;

  // Climbs from the older tree's last node. Siblings on the left are its other nodes.
  std::vector<Digest> left = *merkle::split_digests(older->nodes());
  if (left.size() > 1) proof.push_back(left.back());
  left.pop_back();
  for (int height = std::countr_zero(static_cast<std::uint64_t>(old_size)); (new_size - 1) >> height != 0;
       ++height) {
    const std::int64_t index = (old_size - 1) >> height;
    if (index % 2 == 1) {
      proof.push_back(left.back());
      left.pop_back();
    } else if (const std::int64_t begin = (index + 1) << height; begin < new_size) {
      const auto sibling = subtree_root(store, begin, std::min((index + 2) << height, new_size));
      if (!sibling) return std::nullopt;
      proof.push_back(*sibling);
    }
  }
  return proof;
}

}  // namespace ratchetlog
