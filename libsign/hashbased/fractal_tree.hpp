// A hash tree over one-time keys, walked from left to right by the fractal traversal of Jakobsson, Leighton,
// Micali and Szydlo. Its altitudes are cut into levels. Each level keeps its existing subtree, the one above
// the current leaf, and builds the desired one beside it with one leaf a step. So every step costs the same.
#pragma once

#include "libsign/core/signer.hpp"
#include "libsign/hashbased/one_time_key.hpp"

namespace ratchetlog::sign {

// The public key of one tree.
struct TreeKey {
  static constexpr std::size_t kSize = sizeof(TreeId) + kDigestSize;

  static TreeKey from(Bytes bytes);
  Buffer bytes() const { return joined({id, root}); }

  TreeId id;
  Digest root;
};

// Where one subtree of each level lies in a row of nodes, the lowest first.
class FractalLayout {
 public:
  FractalLayout(unsigned height, unsigned levels, std::size_t node_size = kDigestSize);

  unsigned height() const { return height_; }
  unsigned levels() const { return levels_; }

  // Only this many leading bytes of a node are hashed, shown or saved. The root alone counts whole.
  std::size_t node_size() const { return node_size_; }

  // The lowest altitude of a level, counted from 0. Its subtree spans 2^floor_of(level + 1) leaves.
  unsigned floor_of(unsigned level) const { return (level * height_ + levels_ - 1) / levels_; }

  std::size_t nodes_below(unsigned altitude) const { return starts_[altitude]; }
  std::size_t width(unsigned altitude) const { return starts_[altitude + 1] - starts_[altitude]; }
  std::size_t place(unsigned altitude, std::uint64_t index) const {
    return starts_[altitude] + index % width(altitude);
  }

 private:
  unsigned height_;
  unsigned levels_;
  std::size_t node_size_;
  std::vector<std::size_t> starts_;
};

// Computes leaves in order, and the nodes above them up to some altitude.
class LeafCursor {
 public:
  using NodeSink = std::function<void(unsigned altitude, std::uint64_t index, const Digest& node)>;

  LeafCursor(Secret seed, unsigned altitudes, std::size_t node_size)
      : node_size_(node_size), seed_(std::move(seed)), unpaired_(altitudes) {}
  LeafCursor(StateReader& state, unsigned altitudes, std::size_t node_size);
  void save(StateWriter& state) const;

  // Requires the leaf that the seed has reached.
  void add(const TreeId& tree, std::uint64_t leaf, OneTimeKey& scratch, const NodeSink& sink);

  const Digest& highest() const { return unpaired_.back(); }
  void erase_seed() { seed_ = Secret(kSeedSize); }

 private:
  std::size_t node_size_;
  Secret seed_;
  std::vector<Digest> unpaired_;  // The latest left child at each altitude.
};

// A tree whose leaves are still being computed. Its owner counts them.
class FractalSapling {
 public:
  FractalSapling(const FractalLayout& layout, Secret first_seed);
  FractalSapling(const FractalLayout& layout, StateReader& state);
  void save(StateWriter& state) const;
  static std::size_t state_size(const FractalLayout& layout);

  void grow(std::uint64_t leaf, OneTimeKey& scratch);

 private:
  friend class FractalTree;

  const FractalLayout& layout_;
  Secret first_seed_;
  TreeId id_;
  LeafCursor cursor_;
  std::vector<Digest> first_subtrees_;
};

// Its owner keeps the number of the current leaf. Every seed that it holds is of that leaf or a later one.
class FractalTree {
 public:
  explicit FractalTree(FractalSapling full_grown);
  FractalTree(const FractalLayout& layout, const TreeKey& key, StateReader& state);
  void save(StateWriter& state) const;
  static std::size_t state_size(const FractalLayout& layout);

  const TreeKey& key() const { return key_; }
  Bytes seed() const { return seed_.expose(); }

  // The siblings of the leaf's ancestors, from the root down.
  void append_path(std::uint64_t leaf, Buffer& out) const;

  // The two halves of moving on from a leaf. The second may wait until the next path is needed.
  void erase_key(std::uint64_t leaf) { evolve_seed(seed_, key_.id, leaf); }
  void move_path_past(std::uint64_t leaf, OneTimeKey& scratch);

 private:
  const FractalLayout& layout_;
  TreeKey key_;
  Secret seed_;
  std::vector<Digest> existing_;
  std::vector<Digest> desired_;      // The top level has none,
  std::vector<LeafCursor> cursors_;  // and no cursor.
};

}  // namespace ratchetlog::sign
