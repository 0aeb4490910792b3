// A document key's file. It is overwritten in place, so any bytes may follow.
//
//   "ratchetlog signing key 1\n" ‖ length ‖ SPEC ‖ length ‖ state ‖ SHA-256(all that precedes)
//
// With a passphrase the state is encrypted. The checksum then tells a torn write from a wrong passphrase.
#pragma once

#include "ratchetlog/sign/keys.hpp"
#include "ratchetlog/sign/passphrase.hpp"
#include "ratchetlog/sign/registry.hpp"

namespace ratchetlog::sign {

inline constexpr std::size_t kMaxKeyFileSize = kMaxKeySize + 1024;

Secret encode_key_file(const SigningKey& key, Passphrase* passphrase);

// Views into a file's bytes.
struct KeyFileFields {
  Bytes whole;  // Without what follows the checksum.
  Bytes spec;
  Bytes state;

  // Throws KeyError, whose cause is kDamaged for all that a torn write can leave.
  static KeyFileFields parse(Bytes file);

  // Throws Error.
  SigningKey open(Passphrase* passphrase, const Registry& registry) const;
};

}  // namespace ratchetlog::sign
