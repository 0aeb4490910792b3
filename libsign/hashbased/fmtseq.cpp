#include "libsign/hashbased/fmtseq.hpp"

#include "libsign/core/sodium.hpp"
#include "libsign/registry/arguments.hpp"

namespace ratchetlog::sign {
namespace {

class FmtseqVerifier : public Verifier {
 public:
  FmtseqVerifier(const FmtseqShape& shape, Bytes public_key)
      : shape_(shape), first_tree_(TreeKey::from(public_key)), checker_(shape.one_time) {}

  bool accepts(std::uint64_t period, Bytes message, Bytes signature) override {
    const std::uint64_t slot = shape_.slot_in(signature);
    const Bytes links = signature.first(shape_.tree_of(period) * shape_.link_size());
    if (slot >= shape_.run() || !accepts_links(links)) return false;
    const TreeKey tree = tree_after(links);
    const std::uint64_t leaf = shape_.first_leaf_of(period) + slot;
    return leaf_signed(tree, leaf, message_statement(tree, leaf, message), signature.subspan(links.size()));
  }

 private:
  TreeKey tree_after(Bytes links) const {
    return links.empty() ? first_tree_ : TreeKey::from(links.last(shape_.link_size()));
  }

  // Checks only the links beyond those that it has seen proven.
  bool accepts_links(Bytes links) {
    const std::size_t common = std::min(links.size(), proven_links_.size());
    if (!same_bytes(links.first(common), Bytes(proven_links_).first(common))) proven_links_.clear();
    while (proven_links_.size() < links.size()) {
      const std::uint64_t number = proven_links_.size() / shape_.link_size();
      const Bytes link = item_at(links, number, shape_.link_size());
      const TreeKey tree = tree_after(proven_links_);
      const Digest statement = link_statement(tree, number + 1, link.first(TreeKey::kSize));
      if (!leaf_signed(tree, shape_.leaves() - 1, statement, link.subspan(TreeKey::kSize))) return false;
      append(proven_links_, link);
    }
    return true;
  }

  // `proof` begins with the path and ends with the one-time signature.
  bool leaf_signed(const TreeKey& tree, std::uint64_t leaf, const Digest& statement, Bytes proof) {
    const unsigned height = shape_.layout.height();
    Digest node =
        checker_.leaf_behind(tree.id, leaf, statement, proof.last(shape_.one_time.signature_size()));
    for (unsigned altitude = 1; altitude <= height; ++altitude) {
      const Bytes sibling = item_at(proof, height - altitude, shape_.layout.node_size());
      const Bytes own = Bytes(node).first(sibling.size());
      node = (leaf >> (altitude - 1) & 1) == 0
                 ? fractal_node(tree.id, altitude, leaf >> altitude, own, sibling)
                 : fractal_node(tree.id, altitude, leaf >> altitude, sibling, own);
    }
    return node == tree.root;
  }

  const FmtseqShape& shape_;
  TreeKey first_tree_;
  OneTimeChecker checker_;
  Buffer proven_links_;
};

class Fmtseq : public Scheme {
 public:
  Fmtseq(std::string spec, FmtseqShape shape)
      : Scheme({.spec = std::move(spec),
                .periods = shape.trees * shape.periods_per_tree(),
                // The signer knows a keyed digest's key in advance, and so can look for collisions too.
                .security_bits = static_cast<unsigned>(shape.one_time.digest_bits() / 2),
                .public_key_size = TreeKey::kSize,
                .max_signature_size = shape.signature_size(shape.trees - 1),
                .max_state_size = max_fmtseq_state_size(shape),
                .generation_work = static_cast<double>(shape.leaves()),
                .signatures_per_period = shape.run()}),
        shape_(std::move(shape)) {
    start_sodium();
  }

  std::size_t signature_size(std::uint64_t period) const override {
    return shape_.signature_size(shape_.tree_of(period));
  }

  std::uint64_t signatures_after(std::uint64_t /*period*/, Bytes signature) const override {
    return shape_.run() - 1 - shape_.slot_in(signature);
  }

  std::unique_ptr<Signer> generate(Bytes seed, Meter& meter) const override {
    return generate_fmtseq(shape_, seed, meter);
  }

  std::unique_ptr<Signer> load(StateReader& state, std::uint64_t period) const override {
    return load_fmtseq(shape_, state, period);
  }

  std::unique_ptr<Verifier> verifier(Bytes public_key) const override {
    return std::make_unique<FmtseqVerifier>(shape_, public_key);
  }

 private:
  FmtseqShape shape_;
};

}  // namespace

SchemePtr make_fmtseq(Arguments& arguments) {
  const unsigned height = arguments.number("D", 1, 28, 17);
  const unsigned levels = arguments.number("L", 1, height, (height + 5) / 6);
  // An update walks through what is left of the run.
  const unsigned run_bits = arguments.number("S", 0, std::min(height, 16U), std::min(height / 2, 7U));
  const unsigned trees = arguments.number("G", 1, 256, 16);
  if (trees > 1 && run_bits == height) arguments.refuse("S must be below D, or else G must be 1");
  const OneTimeShape one_time{.keyed = arguments.name() != "fmtseq",
                              .node_size = arguments.name() == "fmtseq-short" ? kShortNodeSize : kDigestSize};
  return std::make_shared<Fmtseq>(
      arguments.spec(), FmtseqShape{one_time, {height, levels, one_time.node_size}, run_bits, trees});
}

}  // namespace ratchetlog::sign
