#include "schema/log/merkle/proof.hpp"

#include <bit>

#include "schema/log/merkle/tree.hpp"

namespace ratchetlog::merkle {
namespace {

struct Climb {
  Digest root;       // With every sibling.
  Digest left_root;  // With those on the left only: the root of the tree that ends with the starting node.
};

// Climbs from `node`, number `index` in a level whose last node is number `last`.
std::optional<Climb> climb(const Digest& node, std::uint64_t index, std::uint64_t last,
                           std::span<const Digest> siblings) {
  Climb result{node, node};
  for (; last != 0; index /= 2, last /= 2) {
    const bool is_right_child = index % 2 == 1;
    if (!is_right_child && index == last) continue;  // No sibling: the node moves up as it is.
    if (siblings.empty()) return std::nullopt;
    const Digest& sibling = siblings.front();
    siblings = siblings.subspan(1);
    result.root = is_right_child ? node_hash(sibling, result.root) : node_hash(result.root, sibling);
    if (is_right_child) result.left_root = node_hash(sibling, result.left_root);
  }
  return siblings.empty() ? std::optional(result) : std::nullopt;
}

}  // namespace

bool proves_consistency(const TreeHead& older, const TreeHead& newer, std::span<const Digest> proof) {
  if (older.size == 0 || older.size > newer.size) return false;
  if (older.size == newer.size) return proof.empty() && older.root == newer.root;
  if (proof.empty()) return false;

  // The climb starts at the older tree's last perfect subtree. A proof omits it if it is the whole tree.
  const bool omitted = std::has_single_bit(older.size);
  const int height = std::countr_zero(older.size);
  const auto result = climb(omitted ? older.root : proof.front(), (older.size - 1) >> height,
                            (newer.size - 1) >> height, proof.subspan(omitted ? 0 : 1));
  return result && result->left_root == older.root && result->root == newer.root;
}

}  // namespace ratchetlog::merkle
