// secret.key is overwritten in place, so that old keys do not linger in freed blocks. Each new content
// goes into secret.key.next first, so that a torn write loses nothing.
#pragma once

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

class KeyFiles {
 public:
  KeyFiles(Folder folder, Host& host) : folder_(std::move(folder)), host_(host) {}

  // The current key. Throws UnusableKey, or another Error if only its scheme is unknown.
  Signer load(const sign::Registry& registry);

  // The staged key, if it has this identity.
  std::optional<Signer> load_staged(const Digest& identity, const sign::Registry& registry);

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
  void finish_install();
  std::optional<SecretKeyFile> read_staged() const;
  Signer signer_from(const SecretKeyFile& file, const sign::Registry& registry) const;

  Folder folder_;
  Host& host_;
  sign::Secret half_installed_;  // What is staged, while secret.key may be torn.
  bool is_outdated_ = false;
};

}  // namespace ratchetlog
