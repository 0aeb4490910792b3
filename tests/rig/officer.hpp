// Orders the redaction of whatever a test asks, an event too.
#pragma once

#include <sodium.h>

#include "schema/proof/proof.hpp"
#include "schema/store/untrusted_store.hpp"
#include "tests/rig/test_log.hpp"

namespace ratchetlog::test {

struct Officer {
  explicit Officer(std::uint8_t seed = 1) {
    crypto_sign_ed25519_seed_keypair(key.data(), secret.data(), Digest{seed}.data());
  }

  Redaction order(const TestLog& log, std::int64_t seq) const {
    const Proof proof =
        UntrustedStore(log.folder.store()).read([&](StoreQueries& store) { return Proof::of(store, seq); });
    return order(log, seq, check_proof(proof, log.request().keys, log.registry).leaf);
  }

  Redaction order(const TestLog& log, std::int64_t seq, const Digest& leaf) const {
    Redaction result{seq, leaf, log.host.wall(), "a password", Buffer(Redaction::kSignatureSize)};
    const Buffer statement = result.statement(log.request().keys[0]->log());
    crypto_sign_ed25519_detached(result.signature.data(), nullptr, statement.data(), statement.size(),
                                 secret.data());
    return result;
  }

  Digest key{};
  std::array<std::uint8_t, crypto_sign_ed25519_SECRETKEYBYTES> secret{};
};

}  // namespace ratchetlog::test
