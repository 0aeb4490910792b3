#include "schema/wire/shipment.hpp"

#include <ratchetlog/sign/sha256.hpp>

#include "schema/base/codecs.hpp"
#include "schema/log/format/seal.hpp"

namespace ratchetlog::wire {
namespace {

constexpr std::string_view kShipmentPrefix = "ratchetlog shipment 1\n";
constexpr std::string_view kPositionPrefix = "ratchetlog position 1\n";
constexpr std::string_view kCredentialPrefix = "ratchetlog credential 1\n";

Buffer with_checksum(ByteWriter& out) { return out.bytes(sign::Sha256().update(out.view()).finish()).take(); }

std::optional<ByteReader> between_prefix_and_checksum(std::string_view prefix, Bytes body) {
  if (body.size() < prefix.size() + sizeof(Digest) || !text_of(body).starts_with(prefix)) return std::nullopt;
  const Bytes covered = body.first(body.size() - sizeof(Digest));
  if (to_digest(body.last(sizeof(Digest))) != sign::Sha256().update(covered).finish()) return std::nullopt;
  return ByteReader(covered.subspan(prefix.size()));
}

bool is_seal_number(std::int64_t number) { return number >= 0 && number <= kMaxOrdinal; }

}  // namespace

std::string credential_statement(const Digest& secret) {
  return "by the secret with the hash " +
         to_hex(sign::Sha256().update(bytes_of(kCredentialPrefix)).update(secret).finish());
}

Buffer Shipment::encode(const std::vector<Buffer>& messages) {
  ByteWriter out;
  out.bytes(bytes_of(kShipmentPrefix));
  for (const Buffer& message : messages) out.counted(message);
  return with_checksum(out);
}

std::optional<std::vector<Bytes>> Shipment::decode(Bytes body) {
  std::optional<ByteReader> in = between_prefix_and_checksum(kShipmentPrefix, body);
  if (!in) return std::nullopt;
  std::vector<Bytes> messages;
  while (!in->rest().empty() && messages.size() < kMaxMessages) messages.push_back(in->counted());
  return in->finished() ? std::optional(std::move(messages)) : std::nullopt;
}

Buffer Position::encode() const {
  ByteWriter out;
  out.bytes(bytes_of(kPositionPrefix)).integer(end);
  out.integer(hole ? hole->first : 0).integer(hole ? hole->last + 1 : 0).integer(room);
  out.integer(static_cast<std::uint32_t>(marks.size()));
  for (const SealMark& mark : marks) out.integer(mark.number).bytes(mark.tail);
  return with_checksum(out.bytes(bytes_of(problem)));
}

std::optional<Position> Position::decode(Bytes body) {
  std::optional<ByteReader> in = between_prefix_and_checksum(kPositionPrefix, body);
  if (!in) return std::nullopt;
  Position position{.end = in->integer<std::int64_t>()};
  const auto hole_begins = in->integer<std::int64_t>();
  const auto hole_ends = in->integer<std::int64_t>();
  if (!is_seal_number(hole_begins) || !is_seal_number(hole_ends)) return std::nullopt;
  position.hole = RowSpan::between(hole_begins, hole_ends);
  position.room = in->integer<std::uint32_t>();
  const auto count = in->integer<std::uint32_t>();
  if (count > kMaxMarks || !is_seal_number(position.end) || (!position.hole && hole_begins + hole_ends != 0))
    return std::nullopt;
  while (position.marks.size() < count) {
    position.marks.push_back({in->integer<std::int64_t>(), in->digest()});
    if (!is_seal_number(position.marks.back().number)) return std::nullopt;
  }
  position.problem = text_of(in->rest());
  return in->failed() ? std::nullopt : std::optional(std::move(position));
}

}  // namespace ratchetlog::wire
