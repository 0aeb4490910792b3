// Signing erases its key at once, but leaves the step of the traversal owed until prepare() or the next
// signature. That is the paper's online/offline variant, and the bytes are the same either way.
#include <optional>

#include "libsign/hashbased/fmtseq.hpp"

namespace ratchetlog::sign {
namespace {

class FmtseqSigner : public Signer {
 public:
  FmtseqSigner(const FmtseqShape& shape, Bytes seed, Meter& meter)
      : shape_(shape), one_time_(shape.one_time), later_trees_(Secret::copy_of(seed)) {
    FractalSapling first(shape.layout, next_seed(later_trees_));
    for (std::uint64_t leaf = 0; leaf < shape.leaves(); ++leaf) {
      first.grow(leaf, one_time_);
      meter.add(1);
    }
    enter(FractalTree(std::move(first)));
    public_key_ = tree_->key().bytes();
  }

  FmtseqSigner(const FmtseqShape& shape, StateReader& state, std::uint64_t period)
      : shape_(shape),
        one_time_(shape.one_time),
        public_key_(state.buffer(TreeKey::kSize)),
        first_leaf_(shape.first_leaf_of(period)),
        used_(state.number()) {
    const std::uint64_t owed = state.number();
    expect_sound_state(used_ <= shape.run() && owed <= std::min<std::uint64_t>(used_, 1));
    step_is_owed_ = owed == 1;
    links_ = state.buffer(shape.tree_of(period) * shape.link_size());
    const Bytes key = links_.empty() ? public_key_ : Bytes(links_).last(shape.link_size());
    tree_.emplace(shape.layout, TreeKey::from(key), state);
    if (is_in_last_tree()) return;
    later_trees_ = state.secret(kSeedSize);
    next_tree_.emplace(shape.layout, state);
  }

  void save(StateWriter& state) const override {
    state.put(public_key_);
    state.put(used_);
    state.put(std::uint64_t{step_is_owed_});
    state.put(links_);
    tree_->save(state);
    state.put(later_trees_);
    if (next_tree_) next_tree_->save(state);
  }

  Bytes public_key() const override { return public_key_; }
  std::uint64_t signatures_left() const override { return shape_.run() - used_; }

  void prepare() override {
    take_owed_step();
    if (used_ < shape_.run() && !one_time_.is_derived())
      one_time_.derive(tree_->key().id, leaf(), tree_->seed());
  }

  void sign(std::uint64_t /*period*/, Bytes message, Signature& out) override {
    prepare();
    append(out.bytes, links_);
    tree_->append_path(leaf(), out.bytes);
    out.shared = out.bytes.size() - shape_.run_bits * shape_.layout.node_size();
    append(out.bytes, Bytes(big_endian(used_)).last(FmtseqShape::kSlotSize));
    one_time_.sign(message_statement(tree_->key(), leaf(), message), out.bytes);
    spend_key();
  }

  // Never more than one step is owed, or a cursor would hold the seed of a spent key.
  void skip(std::uint64_t /*period*/, std::uint64_t count) override {
    for (; count > 0; --count) {
      take_owed_step();
      spend_key();
    }
  }

  void update(std::uint64_t period) override {
    skip(period - 1, signatures_left());
    take_owed_step();
    if (shape_.first_leaf_of(period) == 0) link_next_tree(period);
    first_leaf_ = shape_.first_leaf_of(period);
    used_ = 0;
  }

 private:
  std::uint64_t leaf() const { return first_leaf_ + used_; }
  std::uint64_t tree_number() const { return links_.size() / shape_.link_size(); }
  bool is_in_last_tree() const { return tree_number() + 1 == shape_.trees; }

  void spend_key() {
    one_time_.forget();
    tree_->erase_key(leaf());
    ++used_;
    step_is_owed_ = true;
  }

  void take_owed_step() {
    if (!std::exchange(step_is_owed_, false)) return;
    tree_->move_path_past(leaf() - 1, one_time_);
    if (next_tree_) next_tree_->grow(leaf() - 1, one_time_);
  }

  // A link depends on the seed alone, so copies of a key that each make it make the same one.
  void link_next_tree(std::uint64_t period) {
    skip(period - 1, shape_.run() - 1);
    take_owed_step();
    next_tree_->grow(leaf(), one_time_);
    FractalTree next(std::move(*next_tree_));
    const Buffer next_key = next.key().bytes();
    const Digest statement = link_statement(tree_->key(), tree_number() + 1, next_key);
    append(links_, next_key);
    tree_->append_path(leaf(), links_);
    one_time_.derive(tree_->key().id, leaf(), tree_->seed());
    one_time_.sign(statement, links_);
    enter(std::move(next));
  }

  void enter(FractalTree tree) {
    tree_.emplace(std::move(tree));
    if (is_in_last_tree()) {
      next_tree_.reset();
      later_trees_ = {};
    } else {
      next_tree_.emplace(shape_.layout, next_seed(later_trees_));
    }
  }

  const FmtseqShape& shape_;
  OneTimeKey one_time_;
  Buffer public_key_;
  std::uint64_t first_leaf_ = 0;  // Of the period's run.
  std::uint64_t used_ = 0;
  bool step_is_owed_ = false;
  Buffer links_;
  std::optional<FractalTree> tree_;
  Secret later_trees_;
  std::optional<FractalSapling> next_tree_;  // Has a leaf for each step taken in this one.
};

}  // namespace

std::unique_ptr<Signer> generate_fmtseq(const FmtseqShape& shape, Bytes seed, Meter& meter) {
  return std::make_unique<FmtseqSigner>(shape, seed, meter);
}

std::unique_ptr<Signer> load_fmtseq(const FmtseqShape& shape, StateReader& state, std::uint64_t period) {
  return std::make_unique<FmtseqSigner>(shape, state, period);
}

std::size_t max_fmtseq_state_size(const FmtseqShape& shape) {
  const std::size_t next_tree = shape.trees > 1 ? kSeedSize + FractalSapling::state_size(shape.layout) : 0;
  return TreeKey::kSize + 8 + 8 + (shape.trees - 1) * shape.link_size() +
         FractalTree::state_size(shape.layout) + next_tree;
}

}  // namespace ratchetlog::sign
