#include "schema/log/merkle/tree.hpp"

#include <ratchetlog/sign/sha256.hpp>
#include <ratchetlog/sign/sha256_many.hpp>

#include <bit>
#include <cstring>

#include "schema/log/merkle/subtrees.hpp"

namespace ratchetlog::merkle {
namespace {

// Replaces the start of `level` by the level above it, hashing many nodes side by side.
std::span<Digest> climb_one_level(std::span<Digest> level) {
  constexpr std::size_t kAtOnce = 64;
  std::array<std::array<std::uint8_t, 1 + 2 * sizeof(Digest)>, kAtOnce> inputs;
  std::array<Bytes, kAtOnce> messages;
  const std::size_t parents = level.size() / 2;
  for (std::size_t done = 0; done < parents; done += kAtOnce) {
    const std::size_t count = std::min(kAtOnce, parents - done);
    for (std::size_t index = 0; index < count; ++index) {
      inputs[index][0] = kNodePrefix;
      std::memcpy(&inputs[index][1], &level[2 * (done + index)], 2 * sizeof(Digest));
      messages[index] = inputs[index];
    }
    sign::sha256_many(std::span(messages).first(count), level.subspan(done, count));
  }
  return level.first(parents);
}

}  // namespace

Digest node_hash(const Digest& left, const Digest& right) {
  thread_local sign::Sha256 hasher;
  std::array<std::uint8_t, 1 + 2 * sizeof(Digest)> input{kNodePrefix};
  put_bytes(put_bytes(&input[1], left), right);
  return hasher.update(input).finish();
}

Bytes concatenated(std::span<const Digest> digests) {
  return {reinterpret_cast<const std::uint8_t*>(digests.data()), digests.size_bytes()};
}

std::optional<std::vector<Digest>> split_digests(Bytes bytes) {
  if (bytes.size() % sizeof(Digest) != 0) return std::nullopt;
  std::vector<Digest> digests(bytes.size() / sizeof(Digest));
  if (!bytes.empty()) std::memcpy(digests.data(), bytes.data(), bytes.size());
  return digests;
}

Range Range::of_leaves(std::uint64_t begin, std::span<const Digest> leaves) {
  Range range(begin);
  std::vector<Digest> scratch(leaves.begin(), leaves.end());
  for (std::span<Digest> rest = scratch; !rest.empty();) {
    const std::uint64_t size = first_subtree_size(range.end_, begin + leaves.size());
    for (std::span<Digest> level = rest.first(size); level.size() > 1;) level = climb_one_level(level);
    range.append_subtree(rest.front(), size);
    rest = rest.subspan(size);
  }
  return range;
}

std::optional<Range> Range::of_nodes(std::uint64_t begin, std::uint64_t end, Bytes nodes) {
  std::size_t subtrees = 0;
  for (std::uint64_t start = begin; start < end; start += first_subtree_size(start, end)) ++subtrees;
  if (nodes.size() != subtrees * sizeof(Digest)) return std::nullopt;
  Range range(begin);
  range.end_ = end;
  range.nodes_ = *split_digests(nodes);
  return range;
}

void Range::append(const Range& next) {
  for (const Digest& node : next.nodes_) append_subtree(node, first_subtree_size(end_, next.end_));
}

void Range::append_subtree(Digest node, std::uint64_t size) {
  std::uint64_t start = end_;
  end_ += size;
  // A right child joins its sibling, if the sibling lies inside the range.
  for (; (start & size) != 0 && start - size >= begin_; start -= size, size *= 2) {
    node = node_hash(nodes_.back(), node);
    nodes_.pop_back();
  }
  nodes_.push_back(node);
}

Digest Range::root() const {
  if (nodes_.empty()) return sign::Sha256().finish();
  Digest root = nodes_.back();
  for (auto left = nodes_.rbegin() + 1; left != nodes_.rend(); ++left) root = node_hash(*left, root);
  return root;
}

}  // namespace ratchetlog::merkle
