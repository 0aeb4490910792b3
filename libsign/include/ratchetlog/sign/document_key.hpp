// Signing documents with a key that looks after its own file. The C interface and the ratchetlog-sign program
// are built on this. A document is named by its SHA-256, so it can have any size. Public keys and signatures
// are text.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ratchetlog/sign/keys.hpp"
#include "ratchetlog/sign/passphrase.hpp"
#include "ratchetlog/sign/registry.hpp"
#include "ratchetlog/sign/secret_file.hpp"

namespace ratchetlog::sign {

// Once it has a file, it holds a lock on it, and saves each change before the call returns. It cannot be
// copied, given a second file, or used in a forked child, since two copies could use a one-time key twice.
// One thread at a time may use it. Its calls throw Error, which is a KeyError if the cause is one of those.
class DocumentKey {
 public:
  // From the system's randomness. It is only in memory until save().
  static DocumentKey generate(SchemePtr scheme, const Progress& progress = {});

  // Also completes a save that a crash cut short. `passphrase` is null if the file is not encrypted.
  static DocumentKey load(const std::filesystem::path& file, PassphrasePtr passphrase,
                          const Registry& registry = {}, SecretFile::Disk disk = SecretFile::system_disk());

  DocumentKey(DocumentKey&&) noexcept;
  DocumentKey& operator=(DocumentKey&&) noexcept;
  ~DocumentKey();

  // The first time, the file must not exist. Later it must be the same file, and this changes the passphrase.
  void save(const std::filesystem::path& file, PassphrasePtr passphrase);

  // A one-time key is saved as spent before its signature is returned.
  std::string sign(const Digest& document);

  // If saving fails, nothing is signed until it succeeds, and repeating the call completes it.
  void update();
  void update_to(std::uint64_t period);

  const std::string& public_key() const;

  // For its scheme, period and signatures left.
  const SigningKey& key() const;

 private:
  struct Parts;
  explicit DocumentKey(SigningKey key);
  std::unique_ptr<Parts> parts_;
};

// Inclusive.
struct PeriodRange {
  std::uint64_t first = 0;
  std::uint64_t last = kUnlimited;
};

struct DocumentVerdict {
  std::optional<std::uint64_t> period;  // The signature's, if it is valid, even in a period not accepted.
  std::string refusal;                  // Why it is not accepted.

  bool accepted() const { return refusal.empty(); }
};

// Takes the texts as people save them. Throws Error if the public key is unusable, the range is empty, or
// the signature is of a later format.
[[nodiscard]] DocumentVerdict verify_document(std::string_view public_key, const Digest& document,
                                              std::string_view signature, PeriodRange accepted,
                                              const Registry& registry = {});

}  // namespace ratchetlog::sign
