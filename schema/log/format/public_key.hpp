// The public key file: all that a verifier has to trust. Its hash is the key's identity, so it pins the
// name, the scheme and the policy as well as the key.
#pragma once

#include <optional>
#include <string>

#include "schema/base/bytes.hpp"
#include "schema/base/micros.hpp"

namespace ratchetlog {

// What a stolen key must not be able to change.
struct Policy {
  Micros min_retention = 90 * kDay;
  std::optional<Digest> officer;  // The Ed25519 key that may order redactions.

  bool operator==(const Policy&) const = default;
};

// Where a key that is not its log's first takes over.
struct Succession {
  Digest log{};
  std::int64_t first_period = 0;

  // Set in a fresh key, which no seal names and a verifier must be handed: the seal that it follows.
  std::optional<Digest> follows;
};

struct PublicKeyFile {
  static constexpr std::size_t kMaxSize = 24 << 20;

  std::string name;
  std::string scheme;
  Policy policy;
  std::optional<Succession> succession;
  Buffer key;

  // Takes the text as people save it. Throws Error.
  static PublicKeyFile parse(std::string_view text);

  std::string text() const;

  // SHA-256 of text(); in hex it is the fingerprint, as sha256sum prints it.
  Digest identity() const;
  std::string fingerprint() const;

  Digest log() const { return succession ? succession->log : identity(); }
  std::int64_t first_period() const { return succession ? succession->first_period : 0; }
  bool is_fresh() const { return succession && succession->follows; }
};

// A name must do as a checkpoint's origin: 1 to 200 visible ASCII characters, with no '+'.
[[nodiscard]] bool is_log_name(std::string_view name);

}  // namespace ratchetlog
