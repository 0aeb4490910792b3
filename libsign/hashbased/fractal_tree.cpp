#include "libsign/hashbased/fractal_tree.hpp"

#include <cstring>

namespace ratchetlog::sign {
namespace {

TreeId tree_id_in(Bytes bytes) {
  TreeId id;
  std::copy_n(bytes.begin(), id.size(), id.begin());
  return id;
}

std::vector<Digest> read_nodes(StateReader& state, std::size_t count, std::size_t node_size) {
  const Bytes row = state.take(count * node_size);
  std::vector<Digest> nodes(count);
  for (std::size_t i = 0; i < count; ++i) std::memcpy(nodes[i].data(), &row[i * node_size], node_size);
  return nodes;
}

void save_nodes(StateWriter& state, const std::vector<Digest>& nodes, std::size_t node_size) {
  Buffer row(nodes.size() * node_size);
  for (std::size_t i = 0; i < nodes.size(); ++i) std::memcpy(&row[i * node_size], nodes[i].data(), node_size);
  state.put(row);
}

std::size_t desired_nodes(const FractalLayout& layout) {
  return layout.nodes_below(layout.floor_of(layout.levels() - 1));
}

}  // namespace

TreeKey TreeKey::from(Bytes bytes) { return {tree_id_in(bytes), to_digest(bytes.subspan(sizeof(TreeId)))}; }

FractalLayout::FractalLayout(unsigned height, unsigned levels, std::size_t node_size)
    : height_(height), levels_(levels), node_size_(node_size), starts_(1) {
  for (unsigned level = 0; level < levels; ++level) {
    for (unsigned altitude = floor_of(level); altitude < floor_of(level + 1); ++altitude)
      starts_.push_back(starts_.back() + power_of_two(floor_of(level + 1) - altitude));
  }
}

LeafCursor::LeafCursor(StateReader& state, unsigned altitudes, std::size_t node_size)
    : node_size_(node_size),
      seed_(state.secret(kSeedSize)),
      unpaired_(read_nodes(state, altitudes, node_size)) {}

void LeafCursor::save(StateWriter& state) const {
  state.put(seed_);
  save_nodes(state, unpaired_, node_size_);
}

void LeafCursor::add(const TreeId& tree, std::uint64_t leaf, OneTimeKey& scratch, const NodeSink& sink) {
  Digest node = scratch.leaf_of(tree, leaf, seed_.expose());
  evolve_seed(seed_, tree, leaf);
  unsigned altitude = 0;
  sink(altitude, leaf, node);
  while ((leaf >> altitude & 1) == 1 && altitude + 1 < unpaired_.size()) {
    node = fractal_node(tree, altitude + 1, leaf >> (altitude + 1),
                        Bytes(unpaired_[altitude]).first(node_size_), Bytes(node).first(node_size_));
    ++altitude;
    sink(altitude, leaf >> altitude, node);
  }
  unpaired_[altitude] = node;
}

FractalSapling::FractalSapling(const FractalLayout& layout, Secret first_seed)
    : layout_(layout),
      first_seed_(std::move(first_seed)),
      id_(tree_id_in(tagged_hash("tree", first_seed_.expose()))),
      cursor_(Secret::copy_of(first_seed_.expose()), layout.height() + 1, layout.node_size()),
      first_subtrees_(layout.nodes_below(layout.height())) {}

FractalSapling::FractalSapling(const FractalLayout& layout, StateReader& state)
    : layout_(layout),
      first_seed_(state.secret(kSeedSize)),
      id_(tree_id_in(tagged_hash("tree", first_seed_.expose()))),
      cursor_(state, layout.height() + 1, layout.node_size()),
      first_subtrees_(read_nodes(state, layout.nodes_below(layout.height()), layout.node_size())) {}

void FractalSapling::save(StateWriter& state) const {
  state.put(first_seed_);
  cursor_.save(state);
  save_nodes(state, first_subtrees_, layout_.node_size());
}

std::size_t FractalSapling::state_size(const FractalLayout& layout) {
  return 2 * kSeedSize + (layout.height() + 1 + layout.nodes_below(layout.height())) * layout.node_size();
}

void FractalSapling::grow(std::uint64_t leaf, OneTimeKey& scratch) {
  cursor_.add(id_, leaf, scratch, [this](unsigned altitude, std::uint64_t index, const Digest& node) {
    if (altitude < layout_.height() && index < layout_.width(altitude))
      first_subtrees_[layout_.place(altitude, index)] = node;
  });
}

FractalTree::FractalTree(FractalSapling full_grown)
    : layout_(full_grown.layout_),
      key_{full_grown.id_, full_grown.cursor_.highest()},
      seed_(std::move(full_grown.first_seed_)),
      existing_(std::move(full_grown.first_subtrees_)),
      desired_(desired_nodes(layout_)) {
  Secret ahead = Secret::copy_of(seed_.expose());
  std::uint64_t leaf = 0;
  for (unsigned level = 1; level < layout_.levels(); ++level) {
    for (; leaf < power_of_two(layout_.floor_of(level)); ++leaf) evolve_seed(ahead, key_.id, leaf);
    cursors_.emplace_back(Secret::copy_of(ahead.expose()), layout_.floor_of(level), layout_.node_size());
  }
}

FractalTree::FractalTree(const FractalLayout& layout, const TreeKey& key, StateReader& state)
    : layout_(layout),
      key_(key),
      seed_(state.secret(kSeedSize)),
      existing_(read_nodes(state, layout.nodes_below(layout.height()), layout.node_size())),
      desired_(read_nodes(state, desired_nodes(layout), layout.node_size())) {
  for (unsigned level = 1; level < layout.levels(); ++level)
    cursors_.emplace_back(state, layout.floor_of(level), layout.node_size());
}

void FractalTree::save(StateWriter& state) const {
  state.put(seed_);
  save_nodes(state, existing_, layout_.node_size());
  save_nodes(state, desired_, layout_.node_size());
  for (const LeafCursor& cursor : cursors_) cursor.save(state);
}

std::size_t FractalTree::state_size(const FractalLayout& layout) {
  std::size_t nodes = layout.nodes_below(layout.height()) + desired_nodes(layout);
  for (unsigned level = 1; level < layout.levels(); ++level) nodes += layout.floor_of(level);
  return layout.levels() * kSeedSize + nodes * layout.node_size();
}

void FractalTree::append_path(std::uint64_t leaf, Buffer& out) const {
  for (unsigned altitude = layout_.height(); altitude-- > 0;)
    append(out, Bytes(existing_[layout_.place(altitude, (leaf >> altitude) ^ 1)]).first(layout_.node_size()));
}

void FractalTree::move_path_past(std::uint64_t leaf, OneTimeKey& scratch) {
  const std::uint64_t leaves = power_of_two(layout_.height());
  for (unsigned level = 0; level < cursors_.size(); ++level) {
    const unsigned floor = layout_.floor_of(level);
    const unsigned ceiling = layout_.floor_of(level + 1);
    const std::uint64_t ahead = leaf + power_of_two(ceiling);
    if (ahead >= leaves) return;

    const auto keep = [this, floor](unsigned altitude, std::uint64_t index, const Digest& node) {
      if (altitude >= floor) desired_[layout_.place(altitude, index)] = node;
    };
    cursors_[level].add(key_.id, ahead, scratch, keep);
    if (ahead + 1 == leaves) cursors_[level].erase_seed();
    if ((leaf + 1) % power_of_two(ceiling) == 0) {
      const std::size_t start = layout_.nodes_below(floor);
      std::copy_n(&desired_[start], layout_.nodes_below(ceiling) - start, &existing_[start]);
    }
  }
}

}  // namespace ratchetlog::sign
