// mldsa44, mldsa65 and mldsa87: ML-DSA (FIPS 204), pure and deterministic, with an empty context. The seed is
// the private key.
//
// OpenSSL has it from 3.5 on. It is asked for by name, so a build against an older OpenSSL has it too once
// the library is upgraded.
#include <openssl/crypto.h>
#include <openssl/evp.h>

#include "libsign/core/signer.hpp"
#include "libsign/core/traces.hpp"
#include "libsign/numbers/openssl.hpp"
#include "libsign/registry/arguments.hpp"

namespace ratchetlog::sign {
namespace {

using MlDsaKey = Owned<EVP_PKEY, EVP_PKEY_free>;
using MlDsaOperation = Owned<EVP_MD_CTX, EVP_MD_CTX_free>;

struct MlDsaLevel {
  std::string_view name;
  const char* algorithm;
  std::size_t public_key_size;
  std::size_t signature_size;
  double generation_work;
};

constexpr std::array<MlDsaLevel, 3> kMlDsaLevels{{
    {"mldsa44", "ML-DSA-44", 1312, 2420, 4},
    {"mldsa65", "ML-DSA-65", 1952, 3309, 7},
    {"mldsa87", "ML-DSA-87", 2592, 4627, 10},
}};

// It is in OpenSSL's unlocked heap, so keep it for one operation only.
MlDsaKey expanded_key(const MlDsaLevel& level, Bytes seed) {
  const Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> context(
      must(EVP_PKEY_CTX_new_from_name(nullptr, level.algorithm, nullptr)));
  const std::array parameters{
      OSSL_PARAM_construct_octet_string("seed", const_cast<std::uint8_t*>(seed.data()), seed.size()),
      OSSL_PARAM_construct_end()};
  must(EVP_PKEY_keygen_init(context.get()) == 1);
  must(EVP_PKEY_CTX_set_params(context.get(), parameters.data()) == 1);
  EVP_PKEY* key = nullptr;
  must(EVP_PKEY_generate(context.get(), &key) == 1);
  return MlDsaKey(key);
}

class MlDsaSigner : public Signer {
 public:
  MlDsaSigner(const MlDsaLevel& level, Bytes seed)
      : level_(level), seed_(Secret::copy_of(seed)), public_key_(level.public_key_size) {
    std::size_t size = public_key_.size();
    must(EVP_PKEY_get_raw_public_key(expanded_key(level, seed).get(), public_key_.data(), &size) == 1);
  }

  Bytes public_key() const override { return public_key_; }
  void save(StateWriter& state) const override { state.put(seed_); }

  void sign(std::uint64_t /*period*/, Bytes message, Signature& out) override {
    without_traces(kDeepStack, [&] {
      const MlDsaKey key = expanded_key(level_, seed_.expose());
      const MlDsaOperation operation(must(EVP_MD_CTX_new()));
      int yes = 1;
      const std::array parameters{OSSL_PARAM_construct_int("deterministic", &yes),
                                  OSSL_PARAM_construct_end()};
      must(EVP_DigestSignInit_ex(operation.get(), nullptr, nullptr, nullptr, nullptr, key.get(),
                                 parameters.data()) == 1);
      std::size_t size = level_.signature_size;
      std::uint8_t* signature = extend(out.bytes, size).data();
      must(EVP_DigestSign(operation.get(), signature, &size, message.data(), message.size()) == 1);
    });
  }

 private:
  const MlDsaLevel& level_;
  Secret seed_;
  Buffer public_key_;
};

class MlDsaVerifier : public Verifier {
 public:
  MlDsaVerifier(const MlDsaLevel& level, Bytes public_key)
      : key_(must(EVP_PKEY_new_raw_public_key_ex(nullptr, level.algorithm, nullptr, public_key.data(),
                                                 public_key.size()))) {}

  bool accepts(std::uint64_t /*period*/, Bytes message, Bytes signature) override {
    const MlDsaOperation operation(must(EVP_MD_CTX_new()));
    must(EVP_DigestVerifyInit_ex(operation.get(), nullptr, nullptr, nullptr, nullptr, key_.get(), nullptr) ==
         1);
    return passes(EVP_DigestVerify(operation.get(), signature.data(), signature.size(), message.data(),
                                   message.size()));
  }

 private:
  MlDsaKey key_;
};

class MlDsa : public Scheme {
 public:
  MlDsa(std::string spec, const MlDsaLevel& level)
      : Scheme({.spec = std::move(spec),
                .security_bits = kHashSecurityBits,
                .public_key_size = level.public_key_size,
                .max_signature_size = level.signature_size,
                .max_state_size = kSeedSize,
                .generation_work = level.generation_work}),
        level_(level) {}

  std::unique_ptr<Signer> generate(Bytes seed, Meter& meter) const override {
    meter.add(traits().generation_work);
    return std::make_unique<MlDsaSigner>(level_, seed);
  }

  std::unique_ptr<Signer> load(StateReader& state, std::uint64_t /*period*/) const override {
    return std::make_unique<MlDsaSigner>(level_, state.take(kSeedSize));
  }

  std::unique_ptr<Verifier> verifier(Bytes public_key) const override {
    return std::make_unique<MlDsaVerifier>(level_, public_key);
  }

 private:
  const MlDsaLevel& level_;
};

}  // namespace

// A missing algorithm must show here. Later, a construction would take it for a bad signature.
SchemePtr make_mldsa(Arguments& arguments) {
  const MlDsaLevel& level = *std::ranges::find(kMlDsaLevels, arguments.name(), &MlDsaLevel::name);
  const Owned<EVP_SIGNATURE, EVP_SIGNATURE_free> found(
      EVP_SIGNATURE_fetch(nullptr, level.algorithm, nullptr));
  if (!passes(found ? 1 : 0)) {
    throw Error("cannot sign or check " + std::string(level.name) + " here: OpenSSL " +
                OpenSSL_version(OPENSSL_VERSION_STRING) + " offers no " + level.algorithm +
                ", which takes OpenSSL 3.5 or later");
  }
  return std::make_shared<MlDsa>(arguments.spec(), level);
}

}  // namespace ratchetlog::sign
