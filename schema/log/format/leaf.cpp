#include "schema/log/format/leaf.hpp"

#include <endian.h>
#include <sodium.h>

#include <ratchetlog/sign/sha256_many.hpp>

#include <cstring>

#include "schema/base/error.hpp"
#include "schema/log/merkle/tree.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kLongestLeafHeader = 160;

std::uint8_t* put_time(std::uint8_t* to, Micros time) {
  const std::uint64_t big_endian = htobe64(static_cast<std::uint64_t>(time));
  std::memcpy(to, &big_endian, sizeof big_endian);
  return to + sizeof big_endian;
}

// Everything in a leaf before its three strings. Small numbers are varints, which saves most records
// one SHA-256 block in five.
std::uint8_t* put_leaf_header(std::uint8_t* to, Bytes salt, std::int64_t seq, const Record& record) {
  *to++ = merkle::kLeafPrefix;
  to = put_bytes(to, salt);
  to = put_varint(to, static_cast<std::uint64_t>(seq));
  to = put_time(to, record.received_at);
  *to++ = static_cast<std::uint8_t>(record.transport);
  *to++ = record.priority.value_or(0xff);
  *to++ = record.event_time ? 1 : 0;
  if (record.event_time) to = put_time(to, *record.event_time);
  for (const Slice* name : {&record.host, &record.app, &record.procid, &record.msgid})
    to = put_varint(to, packed(*name));
  to = put_varint(to, record.message.start);
  to = put_varint(to, record.message.length);
  to = put_varint(to, record.full_length);
  to = put_varint(to, record.peer.size());
  return put_varint(to, record.sd.size());
}

}  // namespace

Buffer LeafHasher::salts_of(const Digest& seed, std::size_t count) {
  static const bool sodium_is_ready = sodium_init() >= 0;  // It picks the fastest code for this processor.
  if (!sodium_is_ready) throw Error("libsodium failed to start");
  constexpr std::array<std::uint8_t, crypto_stream_chacha20_ietf_NONCEBYTES> kNonce{};
  Buffer salts(count * kSaltSize);
  if (count > 0) crypto_stream_chacha20_ietf(salts.data(), salts.size(), kNonce.data(), seed.data());
  return salts;
}

Digest LeafHasher::hash(std::int64_t seq, const Record& record) {
  Digest leaf;
  add(seq, record, leaf);
  finish();
  return leaf;
}

void LeafHasher::add(std::int64_t seq, const Record& record, Digest& leaf) {
  const std::size_t most =
      offsets_[waiting_] + kLongestLeafHeader + record.peer.size() + record.sd.size() + record.raw.size();
  if (inputs_.size() < most) inputs_.resize(2 * most);
  const Bytes salt = Bytes(salts_).subspan(static_cast<std::size_t>(seq - first_seq_) * kSaltSize, kSaltSize);
  std::uint8_t* next = put_leaf_header(&inputs_[offsets_[waiting_]], salt, seq, record);
  next = put_bytes(next, bytes_of(record.peer));
  next = put_bytes(next, bytes_of(record.sd));
  next = put_bytes(next, bytes_of(record.raw));

  const auto end = static_cast<std::size_t>(next - inputs_.data());
  leaves_[waiting_] = &leaf;
  offsets_[++waiting_] = end;
  if (waiting_ == kAtOnce || end > Record::kMaxRaw) finish();
}

void LeafHasher::finish() {
  std::array<Bytes, kAtOnce> messages;
  std::array<Digest, kAtOnce> digests;
  const std::size_t count = std::exchange(waiting_, 0);
  for (std::size_t index = 0; index < count; ++index) {
    messages[index] = Bytes(inputs_).subspan(offsets_[index], offsets_[index + 1] - offsets_[index]);
  }
  sign::sha256_many(std::span(messages).first(count), std::span(digests).first(count));
  for (std::size_t index = 0; index < count; ++index) *leaves_[index] = digests[index];
}

}  // namespace ratchetlog
