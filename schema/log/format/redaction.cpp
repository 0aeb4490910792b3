#include "schema/log/format/redaction.hpp"

#include <sodium.h>

#include "schema/base/armour.hpp"
#include "schema/base/error.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/log/format/seal.hpp"

namespace ratchetlog {
namespace {

constexpr std::string_view kOrderKind = "redaction order";

ByteWriter& write_order(ByteWriter& out, const Redaction& order) {
  return out.integer(order.seq).bytes(order.leaf).integer(order.ordered_at).counted(bytes_of(order.reason));
}

}  // namespace

Buffer Redaction::statement(const Digest& log) const {
  ByteWriter out;
  return write_order(out.bytes(bytes_of("ratchetlog redaction 1\n")).bytes(log), *this).take();
}

bool Redaction::is_signed_by(const Digest& officer, const Digest& log) const {
  const Buffer message = statement(log);
  return signature.size() == kSignatureSize &&
         crypto_sign_ed25519_verify_detached(signature.data(), message.data(), message.size(),
                                             officer.data()) == 0;
}

Buffer Redaction::encode() const {
  ByteWriter out;
  return write_order(out, *this).bytes(signature).take();
}

std::optional<Redaction> Redaction::decode(Bytes encoded) {
  ByteReader in(encoded);
  Redaction order{in.integer<std::int64_t>(), in.digest(), in.integer<Micros>(),
                  std::string(text_of(in.counted()))};
  const Bytes signature = in.bytes(kSignatureSize);
  order.signature.assign(signature.begin(), signature.end());
  const bool is_sound =
      in.finished() && order.seq >= 0 && order.seq < kMaxOrdinal && order.reason.size() <= kMaxReason;
  return is_sound ? std::optional(order) : std::nullopt;
}

std::string Redaction::text() const { return armoured(kOrderKind, encode()); }

Redaction Redaction::parse(std::string_view text) {
  std::optional<Redaction> order;
  const auto take = [&](Bytes content) { return (order = decode(content)).has_value(); };
  if (read_armoured(kOrderKind, text, take) == Unarmoured::kHasNoTitle)
    throw Error("not a redaction order, as 'ratchetlogctl officer sign' writes it");
  if (!order) throw Error("the redaction order is damaged");
  return *order;
}

}  // namespace ratchetlog
