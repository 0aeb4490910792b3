// The RFC 6962 Merkle tree over SHA-256.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "schema/base/bytes.hpp"

namespace ratchetlog::merkle {

inline constexpr std::uint8_t kLeafPrefix = 0x00;
inline constexpr std::uint8_t kNodePrefix = 0x01;

// SHA-256(0x01 || left || right)
Digest node_hash(const Digest& left, const Digest& right);

// Digests laid end to end, and back. Nothing if the size is no multiple of a digest's.
Bytes concatenated(std::span<const Digest> digests);
std::optional<std::vector<Digest>> split_digests(Bytes bytes);

// Leaves [begin, end) as the fewest perfect subtrees of the whole tree, left to right. Ranges can be
// hashed apart and joined later. One that begins at 0 is a frontier: all that a tree needs to grow.
class Range {
 public:
  explicit Range(std::uint64_t begin = 0) : begin_(begin), end_(begin) {}

  static Range of_leaves(std::uint64_t begin, std::span<const Digest> leaves);

  // Nothing unless there is one node for each subtree. Requires begin <= end.
  static std::optional<Range> of_nodes(std::uint64_t begin, std::uint64_t end, Bytes nodes);
  static std::optional<Range> frontier(std::uint64_t size, Bytes nodes) { return of_nodes(0, size, nodes); }

  // Requires next.begin() == end().
  void append(const Range& next);

  // Requires begin() == 0.
  Digest root() const;

  std::uint64_t begin() const { return begin_; }
  std::uint64_t end() const { return end_; }
  Bytes nodes() const { return concatenated(nodes_); }

 private:
  void append_subtree(Digest node, std::uint64_t size);

  std::uint64_t begin_;
  std::uint64_t end_;
  std::vector<Digest> nodes_;
};

}  // namespace ratchetlog::merkle
