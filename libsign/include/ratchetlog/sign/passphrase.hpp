// Encrypts keys at rest. That protects a backup or a disk image that does not hold the passphrase. It does
// not stop whoever can read the passphrase or the signer's memory, and he can then open the old copies too.
#pragma once

#include <filesystem>
#include <memory>

#include "ratchetlog/sign/key_error.hpp"
#include "ratchetlog/sign/secret.hpp"

namespace ratchetlog::sign {

// Whether these bytes begin as those of Passphrase::encrypt() do.
bool is_encrypted(Bytes bytes);

// It is stretched once, at its first use, which takes 64 MiB. Threads may share one. Its calls throw
// KeyError.
class Passphrase {
 public:
  static constexpr std::size_t kMaxSize = 4096;
  static constexpr std::size_t kOverhead = 95;  // What encrypt() adds.

  // Any bytes. What an editor changes does not count: a byte order mark and its encoding, the kind of line
  // end, and blank space at either end.
  explicit Passphrase(Bytes saved);

  // The file may be a pipe.
  static std::shared_ptr<Passphrase> read(const std::filesystem::path& file);

  Passphrase(const Passphrase&) = delete;
  Passphrase& operator=(const Passphrase&) = delete;
  ~Passphrase();

  // `context` is authenticated but not stored. The salt is that of the first thing that this object
  // decrypted, or else new. So the same input gives the same bytes, and writing a file again cannot tear it.
  Secret encrypt(Bytes plain, Bytes context);
  Secret decrypt(Bytes encrypted, Bytes context);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

using PassphrasePtr = std::shared_ptr<Passphrase>;

}  // namespace ratchetlog::sign
