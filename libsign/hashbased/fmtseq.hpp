// fmtseq(D,L,S,G), after Naor, Shenhav and Wool: G trees of 2^D one-time keys, each walked in L levels. A
// period owns a run of 2^S keys. In a chain, a tree's last run belongs to no period: its last key signs the
// link to the next tree. fmtseq-tcr keys the digest, and fmtseq-short also halves every node.
//
//   public key = the first tree's
//   signature  = the links so far || path || u32 slot in the run || one-time signature
//   link       = the next tree's public key || path || one-time signature
#pragma once

#include "libsign/hashbased/fractal_tree.hpp"

namespace ratchetlog::sign {

struct FmtseqShape {
  static constexpr std::size_t kSlotSize = 4;

  OneTimeShape one_time;
  FractalLayout layout;
  unsigned run_bits;
  std::uint64_t trees;

  std::uint64_t leaves() const { return power_of_two(layout.height()); }
  std::uint64_t run() const { return power_of_two(run_bits); }
  std::uint64_t periods_per_tree() const { return leaves() / run() - (trees > 1 ? 1 : 0); }
  std::uint64_t tree_of(std::uint64_t period) const { return period / periods_per_tree(); }
  std::uint64_t first_leaf_of(std::uint64_t period) const { return period % periods_per_tree() * run(); }

  std::size_t path_size() const { return layout.height() * layout.node_size(); }
  std::size_t link_size() const { return TreeKey::kSize + path_size() + one_time.signature_size(); }
  std::size_t signature_size(std::uint64_t tree) const {
    return tree * link_size() + path_size() + kSlotSize + one_time.signature_size();
  }

  // As the signature claims: it may be past the run's end.
  std::uint64_t slot_in(Bytes signature) const {
    return from_big_endian(signature.last(kSlotSize + one_time.signature_size()).first(kSlotSize));
  }
};

// What one-time keys sign. The tags keep a message from passing as a link.
inline Digest message_statement(const TreeKey& tree, std::uint64_t leaf, Bytes message) {
  return tagged_hash("digest", tree.id, tree.root, leaf, message);
}
inline Digest link_statement(const TreeKey& tree, std::uint64_t next_number, Bytes next_key) {
  return tagged_hash("next tree", tree.id, tree.root, next_number, next_key);
}

// The shape must outlive these.
std::unique_ptr<Signer> generate_fmtseq(const FmtseqShape& shape, Bytes seed, Meter& meter);
std::unique_ptr<Signer> load_fmtseq(const FmtseqShape& shape, StateReader& state, std::uint64_t period);
std::size_t max_fmtseq_state_size(const FmtseqShape& shape);

}  // namespace ratchetlog::sign
