#include "schema/log/attest/cosignature.hpp"

#include <sodium.h>

#include "schema/base/error.hpp"

namespace ratchetlog {

WitnessKey::WitnessKey(std::string_view text) : key_(NoteKey::parse(text)) {
  // Witnesses list one and the same key under either type, but cosign only under this one.
  key_.type = NoteKey::Type::kCosignature;
  id_ = key_.id();
}

std::optional<Micros> WitnessKey::cosigned(std::string_view head, const SignatureLine& line) const {
  constexpr std::uint64_t kYear10000 = 253'402'300'800;
  ByteReader in(line.signature);
  const auto seconds = in.integer<std::uint64_t>();
  const Bytes signature = in.bytes(crypto_sign_BYTES);
  // A time of zero is a witness's way of giving none, and must not read as "long ago".
  if (!is_named_by(line) || !in.finished() || seconds == 0 || seconds >= kYear10000) return std::nullopt;

  const std::string text = fmt::format("cosignature/v1\ntime {}\n{}", seconds, head);
  if (crypto_sign_verify_detached(signature.data(), bytes_of(text).data(), text.size(), key_.key.data()) != 0)
    return std::nullopt;
  return static_cast<Micros>(seconds) * kSecond;
}

}  // namespace ratchetlog
