// What libsign's tests share: a small instance of every scheme, and the tools of a thief.
#pragma once

#include <openssl/crypto.h>
#include <sodium/utils.h>

#include <functional>
#include <map>

#include "libsign/core/envelope.hpp"
#include "libsign/core/signer.hpp"
#include "ratchetlog/sign/registry.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::sign {

using test::mentions;

// A test fails if a registered scheme is missing here.
inline const std::vector<std::string> kAllSpecimens{
    "ed25519",
    "ecdsa-p256",
    "ecdsa-p384",
    "ecdsa-p521",
    "ecdsa-secp256k1",
    "ecdsa-k163",
    "ecdsa-k233",
    "rsa-1024",
    "dsa-1024",
    "trivial(ed25519,2)",
    "krawczyk(ed25519,3)",
    "bmtree(ed25519,3)",
    "sum(ed25519,isum(ed25519,1))",
    "isum(ed25519,0)",
    "isum(ed25519,4)",
    "product(isum(ed25519,2),isum(ed25519,2))",
    "mmm(ed25519,5)",
    "bm(2,512,64)",
    "ar(2,512,64)",
    "fast-bm(2,512,64)",
    "fast-ar(2,512,64)",
    "ir(3,512,64)",
    "ir-opt(4,512,64)",
    "cardano(3)",
    "cardano-compact(3)",
    "fmtseq(4,2,1,3)",
    "fmtseq(2,2,1,3)",
    "fmtseq-tcr(3,2,1,1)",
    "ed448",
    // Each construction over a scheme with several periods, and other mixtures.
    "trivial(mmm(ed25519,2),1)",
    "krawczyk(sum(ed25519,ecdsa-p256),1)",
    "bmtree(mmm(ed25519,2),2)",
    "isum(bmtree(ecdsa-p256,1),2)",
    "mmm(cardano(1),3)",
    "product(ar(1,512,64),krawczyk(ed25519,1))",
    "sum(ir-opt(1,512,64),trivial(rsa-512,1))",
    "product(ed25519,isum(ed448,1))",
    "mmm(fmtseq-tcr(1,1,1,1),2)",
    // Those that came after release 1.0.0.
    "gq(512,64)",
    "mmm(gq(512,64),2)",
    "mmm-gq(4,512,64)",
    "fmtseq-short(4,2,1,3)",
    "mldsa44",
    "mldsa65",
    "mldsa87",
    "mmm(mldsa65,3)",
};

// Those with ML-DSA only if OpenSSL has it. test_mldsa.py runs these tests again with an OpenSSL that does,
// and sets RATCHETLOG_ONLY_MLDSA to leave out the others.
inline std::vector<std::string> to_run_here(std::vector<std::string> specs) {
  const auto uses_mldsa = [](const std::string& spec) { return spec.find("mldsa") != std::string::npos; };
  if (std::getenv("RATCHETLOG_ONLY_MLDSA") != nullptr) {
    std::erase_if(specs, std::not_fn(uses_mldsa));
  } else if (OpenSSL_version_num() < 0x30500000) {
    std::erase_if(specs, uses_mldsa);
  }
  return specs;
}

inline const std::vector<std::string> kSpecimens = to_run_here(kAllSpecimens);

inline const Bytes kTestMessage = bytes_of("Accepted publickey for root");

inline const Registry& test_registry() {
  static const Registry registry = [] {
    Registry with_plugin;
    with_plugin.load_plugin(RATCHETLOG_EXAMPLE_PLUGIN);
    return with_plugin;
  }();
  return registry;
}

// 0, 1, 2 ... 31
inline Secret counting_seed() {
  Secret seed(kSeedSize);
  for (std::uint8_t i = 0; i < kSeedSize; ++i) seed.expose_for_writing()[i] = i;
  return seed;
}

// From counting_seed(), generated once per SPEC.
inline SigningKey key_of(const std::string& spec, std::uint64_t period = 0) {
  static std::map<std::string, Secret> first_states;
  const SchemePtr scheme = test_registry().parse(spec);
  Secret& state = first_states[spec];
  if (state.empty()) state = SigningKey::generate(scheme, counting_seed()).serialise();
  SigningKey key = SigningKey::load(scheme, state.expose());
  while (key.period() < period) key.update();
  return key;
}

inline VerifyingKey verifier_of(const SigningKey& key) { return {key.scheme(), key.public_key()}; }

// The scheme's own part of the state, without version, period and checksum.
inline Buffer fields_of(const SigningKey& key) {
  const Secret state = key.serialise();
  return to_buffer(state.expose().subspan(16, state.size() - 16 - kDigestSize));
}

// What the key's scheme is asked to sign for kTestMessage in some period.
inline Buffer enveloped(const SigningKey& key, std::uint64_t period) {
  return to_buffer(Envelope(*key.scheme(), key.public_key()).around(period, kTestMessage));
}

inline bool holds(Bytes haystack, Bytes needle) {
  return text_of(haystack).find(text_of(needle)) != std::string_view::npos;
}

inline std::string hex(Bytes bytes) {
  std::string text(2 * bytes.size() + 1, '\0');
  sodium_bin2hex(text.data(), text.size(), bytes.data(), bytes.size());
  text.pop_back();
  return text;
}

inline Buffer unhex(const std::string& text) {
  Buffer bytes(text.size() / 2);
  REQUIRE(sodium_hex2bin(bytes.data(), bytes.size(), text.data(), text.size(), nullptr, nullptr, nullptr) ==
          0);
  return bytes;
}

}  // namespace ratchetlog::sign
