// Checks the signatures of seals with one public key. One object is for one thread.
#pragma once

#include <ratchetlog/sign/keys.hpp>
#include <ratchetlog/sign/registry.hpp>

#include <set>

#include "schema/log/format/public_key.hpp"
#include "schema/log/format/seal.hpp"

namespace ratchetlog {

// A public key file, ready to check seals.
class LogKey {
 public:
  // Throws if the scheme is unknown or the key does not fit it.
  LogKey(PublicKeyFile file, const sign::Registry& registry);

  // Stands in for the key where only the links between seals matter: it takes any signature for good.
  struct AnySignature {};
  LogKey(PublicKeyFile file, AnySignature);
  bool checks_signatures() const { return verifier_.has_value(); }

  const PublicKeyFile& file() const { return file_; }
  const Digest& identity() const { return identity_; }
  const Digest& log() const { return log_; }

  // Makes `seal` name this key and its log, and returns its hash if this key signed it in its period.
  [[nodiscard]] std::optional<Digest> authenticate(Seal& seal, Bytes signature);

  // For a caller that checks each seal twice. From now on the first thousand or so good signatures are
  // remembered, each with its seal, and cost only a hash the second time. A further call starts afresh.
  void remember_signatures() { accepted_.emplace(); }

 private:
  PublicKeyFile file_;
  Digest identity_;
  Digest log_;
  std::optional<sign::VerifyingKey> verifier_;
  std::optional<std::set<Digest>> accepted_;
};

}  // namespace ratchetlog
