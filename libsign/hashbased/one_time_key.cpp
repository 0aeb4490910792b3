#include "libsign/hashbased/one_time_key.hpp"

#include <sodium/crypto_auth_hmacsha256.h>
#include <sodium/utils.h>

#include <cstring>

namespace ratchetlog::sign {
namespace {

constexpr std::size_t kAddressSize = sizeof(HashAddress);
constexpr std::size_t kCommitmentsPerGroup = 17;  // With their address and padding, exactly nine blocks.
constexpr std::size_t kGroupContentSize = kCommitmentsPerGroup * kDigestSize;  // Or twice as many short ones.
constexpr std::size_t kGroupMessageSize = kAddressSize + kGroupContentSize;
constexpr std::size_t kGroupSize = padded_size(kGroupMessageSize);

using HashBlock = std::array<std::uint8_t, kHashBlockSize>;

// The padded message of A(address, value).
HashBlock block_of(const HashAddress& address, Bytes value) {
  HashBlock block;
  std::ranges::copy(value, std::ranges::copy(address, block.begin()).out);
  pad_for_hashing(block.data(), kAddressSize + value.size(), kAddressSize + value.size());
  return block;
}

Digest digest_to_sign(const Digest& statement, Bytes digest_key) {
  if (digest_key.empty()) return statement;
  Digest padded_key{};  // As HMAC pads any key.
  std::ranges::copy(digest_key, padded_key.begin());
  Digest keyed;
  crypto_auth_hmacsha256(keyed.data(), statement.data(), statement.size(), padded_key.data());
  return keyed;
}

// With a size that the compiler knows, so that it needs no call.
void copy_node(std::uint8_t* to, const std::uint8_t* from, std::size_t node_size) {
  if (node_size == kDigestSize) {
    std::memcpy(to, from, kDigestSize);
  } else {
    std::memcpy(to, from, kShortNodeSize);
  }
}

}  // namespace

std::bitset<OneTimeShape::kMostValues> OneTimeShape::bits_of(const Digest& digest) const {
  std::bitset<kMostValues> bits;
  for (std::size_t i = 0; i < digest_bits(); ++i) bits[i] = (digest[i / 8] >> (7 - i % 8) & 1) != 0;
  const std::size_t zeros = digest_bits() - bits.count();
  for (std::size_t i = 0; i < checksum_bits(); ++i) bits[values() - 1 - i] = (zeros >> i & 1) != 0;
  return bits;
}

Commitments::Commitments(OneTimeShape shape)
    : node_size_(shape.node_size),
      groups_((shape.values() * node_size_ + kGroupContentSize - 1) / kGroupContentSize * kGroupSize) {
  for (std::size_t start = 0; start < groups_.size(); start += kGroupSize)
    pad_for_hashing(&groups_[start], kGroupMessageSize, kGroupMessageSize);
}

std::uint8_t* Commitments::at(std::size_t index) {
  const std::size_t offset = index * node_size_;
  return &groups_[offset / kGroupContentSize * kGroupSize + kAddressSize + offset % kGroupContentSize];
}

Digest Commitments::leaf(const TreeId& tree, std::uint64_t number, Bytes digest_key) {
  static_assert(kMostLanes * kCommitmentsPerGroup >= OneTimeShape::kMostValues);
  const std::size_t count = groups_.size() / kGroupSize;
  std::array<Lane, kMostLanes> lanes;
  std::array<std::uint8_t, kMostLanes * kDigestSize> digests;
  for (std::size_t i = 0; i < count; ++i) {
    std::uint8_t* group = &groups_[i * kGroupSize];
    std::ranges::copy(address_of(HashUse::kGroup, tree, number, i), group);
    lanes[i] = {kHashStart.data(), group, &digests[i * kDigestSize]};
  }
  hash_engines().front().compress(std::span(lanes).first(count), kGroupSize / kHashBlockSize);
  for (std::size_t i = 1; node_size_ < kDigestSize && i < count; ++i)
    std::memcpy(&digests[i * kShortNodeSize], &digests[i * kDigestSize], kShortNodeSize);
  return addressed_hash(address_of(HashUse::kLeaf, tree, number), Bytes(digests).first(count * node_size_),
                        digest_key);
}

OneTimeKey::OneTimeKey(OneTimeShape shape)
    : shape_(shape),
      blocks_(shape.values() * kHashBlockSize),
      digest_key_(shape.keyed ? shape.node_size : 0),
      commitments_(shape),
      uncut_(shape.node_size < kDigestSize ? shape.values() : 0) {
  for (std::size_t i = 0; i < shape.values(); ++i) {
    // A secret takes the place of the seed that it came from, ready for the hash that commits to it.
    std::uint8_t* block = &blocks_.expose_for_writing()[i * kHashBlockSize];
    to_secrets_.push_back({kHashStart.data(), block, block + kAddressSize});
    to_commitments_.push_back(
        {kHashStart.data(), block, uncut_.empty() ? commitments_.at(i) : uncut_[i].data()});
  }
}

void OneTimeKey::derive(const TreeId& tree, std::uint64_t number, Bytes seed) {
  const HashEngine& engine = hash_engines().front();
  const HashBlock pattern = block_of(address_of(HashUse::kSecret, tree, number), seed);
  std::uint8_t* blocks = blocks_.expose_for_writing().data();
  const std::size_t count = shape_.values();
  for (std::size_t i = 0; i < count; ++i) {
    std::memcpy(blocks + i * kHashBlockSize, pattern.data(), pattern.size());
    set_part(blocks + i * kHashBlockSize, i);
  }
  engine.compress(to_secrets_, 1);
  if (uncut_.empty()) {
    for (std::size_t i = 0; i < count; ++i)
      blocks[i * kHashBlockSize] = static_cast<std::uint8_t>(HashUse::kCommitment);
    engine.compress(to_commitments_, 1);
  } else {
    commit_to_short_secrets(tree, number);
  }
  if (shape_.keyed) {
    std::copy_n(addressed_hash(address_of(HashUse::kDigestKey, tree, number), seed).begin(),
                digest_key_.size(), digest_key_.expose_for_writing().begin());
  }
  derived_ = true;
}

// The padding of the shorter message replaces each secret's second half.
void OneTimeKey::commit_to_short_secrets(const TreeId& tree, std::uint64_t number) {
  constexpr std::size_t kEnd = kAddressSize + kShortNodeSize;
  const HashBlock pattern =
      block_of(address_of(HashUse::kCommitment, tree, number), std::array<std::uint8_t, kShortNodeSize>{});
  std::uint8_t* block = blocks_.expose_for_writing().data();
  for (std::size_t i = 0; i < uncut_.size(); ++i, block += kHashBlockSize) {
    block[0] = pattern[0];
    std::memcpy(block + kEnd, &pattern[kEnd], kHashBlockSize - kEnd);
  }
  hash_engines().front().compress(to_commitments_, 1);
  for (std::size_t i = 0; i < uncut_.size(); ++i)
    std::memcpy(commitments_.at(i), uncut_[i].data(), kShortNodeSize);
}

Digest OneTimeKey::leaf_of(const TreeId& tree, std::uint64_t number, Bytes seed) {
  derive(tree, number, seed);
  const Digest leaf = commitments_.leaf(tree, number, digest_key_.expose());
  forget();
  return leaf;
}

void OneTimeKey::sign(const Digest& statement, Buffer& out) {
  const auto bits = shape_.bits_of(digest_to_sign(statement, digest_key_.expose()));
  append(out, digest_key_.expose());
  const std::size_t size = shape_.node_size;
  std::uint8_t* values = extend(out, shape_.values() * size).data();
  for (std::size_t i = 0; i < shape_.values(); ++i)
    copy_node(values + i * size, (bits[i] ? to_secrets_ : to_commitments_)[i].to, size);
  forget();
}

void OneTimeKey::forget() {
  if (!std::exchange(derived_, false)) return;
  sodium_memzero(blocks_.expose_for_writing().data(), blocks_.size());
  if (shape_.keyed) sodium_memzero(digest_key_.expose_for_writing().data(), digest_key_.size());
}

OneTimeChecker::OneTimeChecker(OneTimeShape shape)
    : shape_(shape),
      blocks_(shape.values() * kHashBlockSize),
      commitments_(shape),
      lanes_(shape.values()),
      uncut_(shape.node_size < kDigestSize ? shape.values() : 0) {}

template <std::size_t kNodeSize>
void OneTimeChecker::commit(const HashAddress& address, const Digest& digest, Bytes values) {
  constexpr bool kShort = kNodeSize < kDigestSize;
  const auto bits = shape_.bits_of(digest);
  const HashBlock pattern = block_of(address, std::array<std::uint8_t, kNodeSize>{});
  std::size_t shown = 0;
  // No branch on the bit, which would be mispredicted half the time. Each value is laid out both as a
  // commitment and as a secret; only a secret's lane is kept, and its hash then replaces the former.
  for (std::size_t i = 0; i < shape_.values(); ++i) {
    const std::uint8_t* value = &values[i * kNodeSize];
    std::uint8_t* commitment = kShort ? uncut_[i].data() : commitments_.at(i);
    std::uint8_t* block = &blocks_[shown * kHashBlockSize];
    std::memcpy(commitment, value, kNodeSize);
    std::memcpy(block, pattern.data(), pattern.size());
    set_part(block, i);
    std::memcpy(block + kAddressSize, value, kNodeSize);
    lanes_[shown] = {kHashStart.data(), block, commitment};
    shown += static_cast<std::size_t>(bits[i]);
  }
  hash_engines().front().compress(std::span(lanes_).first(shown), 1);
  for (std::size_t i = 0; i < uncut_.size(); ++i)
    std::memcpy(commitments_.at(i), uncut_[i].data(), kNodeSize);
}

Digest OneTimeChecker::leaf_behind(const TreeId& tree, std::uint64_t number, const Digest& statement,
                                   Bytes signature) {
  const Bytes digest_key = signature.first(shape_.keyed ? shape_.node_size : 0);
  const Digest digest = digest_to_sign(statement, digest_key);
  const HashAddress address = address_of(HashUse::kCommitment, tree, number);
  if (shape_.node_size == kDigestSize) {
    commit<kDigestSize>(address, digest, signature.subspan(digest_key.size()));
  } else {
    commit<kShortNodeSize>(address, digest, signature.subspan(digest_key.size()));
  }
  return commitments_.leaf(tree, number, digest_key);
}

}  // namespace ratchetlog::sign
