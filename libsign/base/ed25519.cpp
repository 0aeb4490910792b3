// Ed25519 (RFC 8032) from libsodium. The seed is the private key.
#include <sodium/crypto_sign_ed25519.h>

#include <optional>

#include "libsign/core/signer.hpp"
#include "libsign/core/sodium.hpp"
#include "libsign/curve/prepared_key.hpp"
#include "libsign/registry/arguments.hpp"

namespace ratchetlog::sign {
namespace {

class Ed25519Signer : public Signer {
 public:
  explicit Ed25519Signer(Bytes seed) {
    crypto_sign_ed25519_seed_keypair(public_key_.data(), pair_.expose_for_writing().data(), seed.data());
  }

  Bytes public_key() const override { return public_key_; }

  void sign(std::uint64_t /*period*/, Bytes message, Signature& out) override {
    crypto_sign_ed25519_detached(extend(out.bytes, crypto_sign_ed25519_BYTES).data(), nullptr, message.data(),
                                 message.size(), pair_.expose().data());
  }

  void save(StateWriter& state) const override { state.put(pair_.expose().first(kSeedSize)); }

 private:
  Secret pair_{crypto_sign_ed25519_SECRETKEYBYTES};  // The seed, then the public key.
  Digest public_key_{};
};

class Ed25519Verifier : public Verifier {
 public:
  explicit Ed25519Verifier(Bytes public_key) : public_key_(to_digest(public_key)) {}

  bool accepts(std::uint64_t /*period*/, Bytes message, Bytes signature) override {
    if (accepted_ >= kAcceptedBeforePreparing && !prepared_) prepared_.emplace(public_key_);
    if (prepared_ && prepared_->accepts(message, signature)) return true;
    // Only libsodium ever calls a signature false.
    if (crypto_sign_ed25519_verify_detached(signature.data(), message.data(), message.size(),
                                            public_key_.data()) != 0) {
      return false;
    }
    ++accepted_;
    return true;
  }

 private:
  static constexpr unsigned kAcceptedBeforePreparing = 2;  // Many keys sign no more than this.

  Digest public_key_;
  unsigned accepted_ = 0;
  std::optional<curve::PreparedKey> prepared_;
};

class Ed25519 : public Scheme {
 public:
  explicit Ed25519(std::string spec)
      : Scheme({.spec = std::move(spec),
                .security_bits = 128,
                .public_key_size = crypto_sign_ed25519_PUBLICKEYBYTES,
                .max_signature_size = crypto_sign_ed25519_BYTES,
                .max_state_size = kSeedSize}) {
    start_sodium();
  }

  std::unique_ptr<Signer> generate(Bytes seed, Meter& meter) const override {
    meter.add(1);
    return std::make_unique<Ed25519Signer>(seed);
  }

  std::unique_ptr<Signer> load(StateReader& state, std::uint64_t /*period*/) const override {
    return std::make_unique<Ed25519Signer>(state.take(kSeedSize));
  }

  std::unique_ptr<Verifier> verifier(Bytes public_key) const override {
    return std::make_unique<Ed25519Verifier>(public_key);
  }
};

}  // namespace

SchemePtr make_ed25519(Arguments& arguments) { return std::make_shared<Ed25519>(arguments.spec()); }

}  // namespace ratchetlog::sign
