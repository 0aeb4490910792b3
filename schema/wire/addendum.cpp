#include "schema/wire/addendum.hpp"

namespace ratchetlog::wire {
namespace {

constexpr std::string_view kAddendumPrefix = "ratchetlog addendum 1\n";
constexpr std::uint8_t kHoldsAttestations = 1;
constexpr std::uint8_t kHoldsRedaction = 2;

}  // namespace

Buffer Addendum::encode() const {
  ByteWriter out;
  out.bytes(bytes_of(kAddendumPrefix)).bytes(log);
  if (const auto* order = std::get_if<Redaction>(&content))
    return out.integer(kHoldsRedaction).bytes(order->encode()).take();
  const auto& attested = std::get<SealAttestations>(content);
  out.integer(kHoldsAttestations).integer(attested.number).bytes(attested.hash);
  return out.bytes(bytes_of(attested.lines)).take();
}

std::optional<Addendum> Addendum::decode(Bytes message) {
  ByteReader in(message);
  if (message.size() > kMaxSize || text_of(in.bytes(kAddendumPrefix.size())) != kAddendumPrefix)
    return std::nullopt;
  const Digest log = in.digest();
  const auto kind = in.integer<std::uint8_t>();
  if (kind == kHoldsRedaction) {
    std::optional<Redaction> order = Redaction::decode(in.rest());
    return order ? std::optional(Addendum{log, *std::move(order)}) : std::nullopt;
  }
  SealAttestations attested{in.integer<std::int64_t>(), in.digest(), std::string(text_of(in.rest()))};
  if (kind != kHoldsAttestations || in.failed() || attested.number < 0 || attested.number >= kMaxOrdinal)
    return std::nullopt;
  return Addendum{log, std::move(attested)};
}

std::vector<Addendum> addenda_of(const Parcel& parcel, Bytes attestations) {
  constexpr std::size_t kRoomForLines = Addendum::kMaxSize - 128;
  const Seal& seal = parcel.seal();
  std::vector<Addendum> addenda;
  addenda.reserve(parcel.batch.redactions.size() + 1);
  for (const Redaction& order : parcel.batch.redactions) addenda.push_back({seal.log, order});
  std::string_view lines = text_of(attestations);
  lines = lines.substr(0, lines.rfind('\n', kRoomForLines) + 1);
  if (seal.closes() && !lines.empty()) {
    Addendum& attested = addenda.emplace_back();
    attested.log = seal.log;
    attested.content = SealAttestations{seal.number, seal.hash(), std::string(lines)};
  }
  return addenda;
}

}  // namespace ratchetlog::wire
