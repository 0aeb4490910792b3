// Checks many Ed25519 signatures by one key faster than libsodium, which starts afresh for each.
// It gives the same answers, and works on public values only.
#pragma once

#include <memory>

#include "ratchetlog/sign/bytes.hpp"

namespace ratchetlog::sign::curve {

class Multiples;

class PreparedKey {
 public:
  // Takes about as long as one check by libsodium. Requires a key under which libsodium has accepted a
  // signature, as nothing here tests the key itself.
  explicit PreparedKey(const Digest& public_key);
  ~PreparedKey();

  // Requires a signature of 64 bytes.
  [[nodiscard]] bool accepts(Bytes message, Bytes signature) const;

 private:
  Digest public_key_;
  std::unique_ptr<const Multiples> of_negated_key_;
};

}  // namespace ratchetlog::sign::curve
