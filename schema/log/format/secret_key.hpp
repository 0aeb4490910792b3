// The secret key file. It is overwritten in place, so it ends in a checksum that shows a torn write,
// and may be followed by anything.
#pragma once

#include <ratchetlog/sign/secret.hpp>

#include "schema/log/format/public_key.hpp"

namespace ratchetlog {

struct SecretKeyFile {
  static constexpr std::size_t kMaxSize = 2 * PublicKeyFile::kMaxSize;

  PublicKeyFile public_key;
  std::int64_t period = 0;  // Of the log, not counted from this key's first.
  sign::Secret state;

  sign::Secret encode() const;

  // Throws Error.
  static SecretKeyFile decode(Bytes encoded);
};

// Without a copy outside locked memory.
sign::Secret joined_secret(std::initializer_list<Bytes> parts);

}  // namespace ratchetlog
