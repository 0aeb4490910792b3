// The secret half of a step key (see schema/log/chain/step_keys.hpp). Each key's seed is a one-way function
// of the one before, so a later key says nothing of an earlier one.
#pragma once

#include <ratchetlog/sign/secret.hpp>

#include "schema/log/chain/step_keys.hpp"

namespace ratchetlog {

class StepKey {
 public:
  static constexpr std::size_t kSeedSize = 32;

  explicit StepKey(Bytes seed);

  Bytes expose_seed() const { return secret_.expose().first(kSeedSize); }
  const StepPublicKey& public_key() const { return public_key_; }

  // The key that the seal with this tail commitment is to name. That commitment is random. So a seal
  // whose commit failed, and which a thief may find on the disk, names a key that never comes into use.
  StepKey next_after(const Digest& tail) const;

  StepSignature sign(Bytes message) const;

  // A signature that even this key cannot make again once `random` is forgotten, so that half of it can serve
  // as a period secret. It has the 64 bytes of any Ed25519 signature.
  sign::Secret sign_unrepeatably(Bytes message, Bytes random) const;

 private:
  sign::Secret secret_;  // In libsodium's form, which starts with the seed.
  StepPublicKey public_key_{};
};

}  // namespace ratchetlog
