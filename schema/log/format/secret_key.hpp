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

  // Both throw Error. `load` names the file, and throws NewerFormat for one.
  static SecretKeyFile decode(Bytes encoded);
  static SecretKeyFile load(const std::filesystem::path& path);
};

// Without a copy outside locked memory.
sign::Secret joined_secret(std::initializer_list<Bytes> parts);

// Reads a regular file straight into locked memory. Throws Error, naming the file.
sign::Secret read_secret_file(const std::filesystem::path& path, std::size_t limit);

}  // namespace ratchetlog
