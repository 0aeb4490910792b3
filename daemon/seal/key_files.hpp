// secret.key and secret.key.next, which libsign's SecretFile writes: old keys do not linger in freed blocks,
// and a torn write loses nothing.
#pragma once

#include <ratchetlog/sign/passphrase.hpp>
#include <ratchetlog/sign/secret_file.hpp>

#include "daemon/seal/folder.hpp"
#include "daemon/seal/host.hpp"
#include "daemon/seal/signer.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog {

// The key is lost, damaged or behind the store. Only a fresh key can carry the log on.
class UnusableKey : public Error {
 public:
  explicit UnusableKey(const std::string& cause)
      : Error("{}; to go on with a fresh key, run 'ratchetlogctl rekey'", cause), cause_(cause) {}
  const std::string& cause() const { return cause_; }

 private:
  std::string cause_;
};

// It reads with the folder's passphrase, and writes with it too unless told otherwise.
class KeyFiles {
 public:
  KeyFiles(Folder folder, Host& host);

  // The current key. Throws UnusableKey, or another Error if only its scheme is unknown or its passphrase is
  // wrong or missing.
  Signer load(const sign::Registry& registry);

  // The staged key, if it has this identity.
  std::optional<Signer> load_staged(const Digest& identity, const sign::Registry& registry);

  // Of the current key. Nothing if there is no whole one.
  std::optional<bool> is_encrypted() const;

  // Throws Error unless the folder has the current key's passphrase, or none for a key that has none.
  void require_own_passphrase() const;

  // Null for none. The key must have been installed since it was loaded, and must be again before anything is
  // staged: a start writes what it finds over the staged copy, and only the same bytes cannot tear that.
  void write_with(sign::PassphrasePtr passphrase) { for_writing_ = std::move(passphrase); }
  bool encrypts() const { return for_writing_ != nullptr; }

  // The permissions of secret.key, if they let others than its owner read it. The next install() ends that.
  std::optional<mode_t> open_mode() const;

  // Lengthens secret.key if need be, so that a full disk cannot stop install() once this key counts.
  void make_room_for(const Signer& signer);

  // Makes a key durable without touching the current one.
  void stage(const Signer& signer);

  // Makes a key the current one, and every other key gone.
  void install(const Signer& signer);

  // Whether a key or a period secret that is spent may still be on the disk.
  void mark_outdated() { is_outdated_ = true; }
  void mark_current() { is_outdated_ = false; }
  bool is_outdated() const { return is_outdated_; }

 private:
  SecretKeyFile read_current() const;
  std::optional<SecretKeyFile> read_staged() const;
  SecretKeyFile decrypted(SecretKeyFile file) const;
  Signer signer_from(SecretKeyFile file, const sign::Registry& registry) const;
  sign::Secret encode(const Signer& signer) const;

  Folder folder_;
  Host& host_;
  sign::SecretFile files_;
  sign::PassphrasePtr for_writing_;
  bool is_outdated_ = false;
};

}  // namespace ratchetlog
