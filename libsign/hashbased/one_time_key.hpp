// Merkle's one-time signature. A key has a secret for each bit of a digest and of its count of zeros. A
// signature shows the secrets of the 1 bits and the commitments of the others, which together give the
// key's leaf. Two signatures by one key let anyone forge a third.
#pragma once

#include <bitset>

#include "libsign/hashbased/address.hpp"
#include "libsign/lanes/engine.hpp"

namespace ratchetlog::sign {

// A hash names its place, and so must resist only second preimages: half its bytes still give 128 bits.
inline constexpr std::size_t kShortNodeSize = 16;

struct OneTimeShape {
  static constexpr std::size_t kMostValues = 265;

  // The TCR variant: the digest is keyed by a secret that the leaf commits to, and so can be half as long.
  bool keyed = false;
  // Of secrets, commitments, the digest's key and the tree's nodes: kDigestSize, or kShortNodeSize.
  std::size_t node_size = kDigestSize;

  std::size_t digest_bits() const { return keyed ? 128 : 256; }
  std::size_t checksum_bits() const { return keyed ? 8 : 9; }
  std::size_t values() const { return digest_bits() + checksum_bits(); }
  std::size_t signature_size() const { return (values() + (keyed ? 1 : 0)) * node_size; }

  // Which secrets to show: the digest's bits and then the checksum's, each from the highest down.
  std::bitset<kMostValues> bits_of(const Digest& digest) const;
};

// A key's commitments, laid out as the padded messages of their groups. A leaf hashes the groups' digests:
// one hash over all the commitments could not be spread over lanes.
class Commitments {
 public:
  explicit Commitments(OneTimeShape shape);

  std::uint8_t* at(std::size_t index);
  Digest leaf(const TreeId& tree, std::uint64_t number, Bytes digest_key);

 private:
  std::size_t node_size_;
  Buffer groups_;
};

// Holds one key at a time.
class OneTimeKey {
 public:
  explicit OneTimeKey(OneTimeShape shape);

  // The leaf of a key whose turn has not come. Afterwards no key is held.
  Digest leaf_of(const TreeId& tree, std::uint64_t number, Bytes seed);

  // All the work of signing that does not depend on the message.
  void derive(const TreeId& tree, std::uint64_t number, Bytes seed);
  bool is_derived() const { return derived_; }

  // Requires is_derived(). Appends the signature, and forgets the key.
  void sign(const Digest& statement, Buffer& out);
  void forget();

 private:
  void commit_to_short_secrets(const TreeId& tree, std::uint64_t number);

  OneTimeShape shape_;
  Secret blocks_;  // A padded message for each secret.
  Secret digest_key_;
  Commitments commitments_;
  std::vector<Digest> uncut_;  // With short nodes, the commitments' whole hashes.
  std::vector<Lane> to_secrets_;
  std::vector<Lane> to_commitments_;
  bool derived_ = false;
};

class OneTimeChecker {
 public:
  explicit OneTimeChecker(OneTimeShape shape);

  // The leaf of the only key that could have made this signature, which has the shape's size.
  Digest leaf_behind(const TreeId& tree, std::uint64_t number, const Digest& statement, Bytes signature);

 private:
  // Turns a signature's values into commitments.
  template <std::size_t kNodeSize>
  void commit(const HashAddress& address, const Digest& digest, Bytes values);

  OneTimeShape shape_;
  Buffer blocks_;
  Commitments commitments_;
  std::vector<Lane> lanes_;
  std::vector<Digest> uncut_;
};

}  // namespace ratchetlog::sign
