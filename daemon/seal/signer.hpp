// A signing key, with the public key file that places it in a log.
//
// If its scheme has one-time keys, it signs only with those that its saved file already counts as spent. So
// a crash can skip keys, but never repeat one. The period's last key signs only a PendingClosing.
#pragma once

#include <ratchetlog/sign/keys.hpp>
#include <ratchetlog/sign/registry.hpp>

#include "daemon/seal/pending_closing.hpp"
#include "schema/log/format/secret_key.hpp"

namespace ratchetlog {

class Signer {
 public:
  // Of a period's one-time keys, this many are for attempts to close it.
  static constexpr std::uint64_t kKeptForClosing = 4;

  // Throws if the scheme's periods have too few signatures for a log.
  static void require_usable(const sign::Scheme& scheme);

  // Completes `description` with the key's scheme and public half.
  Signer(PublicKeyFile description, sign::SigningKey key);

  // Throws if the scheme is unknown, or the state does not go with the rest of the file.
  static Signer from_file(const SecretKeyFile& file, const sign::Registry& registry);
  SecretKeyFile to_file() const;

  const PublicKeyFile& public_key() const { return public_key_; }
  const Digest& identity() const { return identity_; }
  const Digest& log() const { return log_; }
  const sign::SchemePtr& scheme() const { return key_.scheme(); }
  std::int64_t period() const;

  // After the current one.
  std::uint64_t periods_left() const { return scheme()->periods() - key_.period() - 1; }

  // In this period. Without one-time keys it is sign::kUnlimited.
  std::uint64_t signatures_left() const { return key_.signatures_left(); }

  // Whether this key is from before it made this valid signature of its current period.
  bool predates(Bytes signature) const;

  // Makes sure that sign() has a key. If it has to set some aside, it calls `save`, which must make to_file()
  // durable or throw. Requires signatures_left() > 1.
  void reserve(const std::function<void()>& save);

  // Binds the period's last key. Make to_file() durable before sign().
  void bind_last_key(PendingClosing closing) { pending_closing_ = std::move(closing); }
  const std::optional<PendingClosing>& pending_closing() const { return pending_closing_; }

  // The seal must name this key and its log. Throws Error if the period's first signature does not verify.
  sign::Signature sign(const Seal& seal);

  // Throws Error if this key, which has not signed yet, makes a signature that does not verify. One-time keys
  // are not tried, as none may sign twice.
  void try_out();

  // Does ahead of time what it can of the next signature.
  void prepare() { key_.prepare(); }

  // For updating: it has no one-time key to sign with.
  Signer copy() const;

  // Requires periods_left() > 0.
  void update();

 private:
  sign::SigningKey copy_of_key() const;
  sign::Signature sign_hash(const Digest& hash);
  bool verifies(Bytes message, const sign::Signature& signature) const;

  PublicKeyFile public_key_;
  sign::SigningKey key_;
  Digest identity_{};
  Digest log_{};
  std::uint64_t reserved_ = 0;
  bool has_verified_ = false;  // A seal of this period.
  std::optional<PendingClosing> pending_closing_;
};

}  // namespace ratchetlog
