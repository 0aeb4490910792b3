// An officer's order to remove one record's content. A store keeps it in the record's place.
#pragma once

#include <string>

#include "schema/base/bytes.hpp"
#include "schema/base/micros.hpp"

namespace ratchetlog {

struct Redaction {
  static constexpr std::size_t kMaxReason = 500;
  static constexpr std::size_t kSignatureSize = 64;

  std::int64_t seq = 0;
  Digest leaf{};
  Micros ordered_at = 0;
  std::string reason;
  Buffer signature;

  // What the officer signs, with Ed25519.
  Buffer statement(const Digest& log) const;
  [[nodiscard]] bool is_signed_by(const Digest& officer, const Digest& log) const;

  Buffer encode() const;
  static std::optional<Redaction> decode(Bytes encoded);

  // As a file that people carry to the host. `parse` throws Error.
  std::string text() const;
  static Redaction parse(std::string_view text);
};

}  // namespace ratchetlog
