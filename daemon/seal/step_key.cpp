#include "daemon/seal/step_key.hpp"

#include <sodium.h>

#include "schema/base/error.hpp"

namespace ratchetlog {
namespace {

using Scalar = std::array<std::uint8_t, crypto_core_ed25519_SCALARBYTES>;

Scalar hash_to_scalar(std::initializer_list<Bytes> parts) {
  crypto_hash_sha512_state state;
  crypto_hash_sha512_init(&state);
  for (const Bytes part : parts) crypto_hash_sha512_update(&state, part.data(), part.size());
  std::array<std::uint8_t, crypto_hash_sha512_BYTES> hash{};
  crypto_hash_sha512_final(&state, hash.data());
  Scalar scalar{};
  crypto_core_ed25519_scalar_reduce(scalar.data(), hash.data());
  return scalar;
}

// RFC 8032's R = rB and S = r + H(R, A, M) a. libsodium's own signing takes r from the key and the message.
// This leaves secrets in its frame, for its caller to wipe.
[[gnu::noinline]] bool sign_with_random_nonce(std::span<std::uint8_t> signature, Bytes message, Bytes random,
                                              Bytes secret, const StepPublicKey& public_key) {
  const auto r_half = signature.first(crypto_core_ed25519_BYTES);
  const Scalar nonce = hash_to_scalar({random, secret, message});
  Scalar key{};
  Scalar product{};
  if (crypto_scalarmult_ed25519_base_noclamp(r_half.data(), nonce.data()) != 0 ||
      crypto_sign_ed25519_sk_to_curve25519(key.data(), secret.data()) != 0)
    return false;
  crypto_core_ed25519_scalar_mul(product.data(), hash_to_scalar({r_half, public_key, message}).data(),
                                 key.data());
  crypto_core_ed25519_scalar_add(signature.subspan(r_half.size()).data(), nonce.data(), product.data());
  return true;
}

}  // namespace

StepKey::StepKey(Bytes seed) : secret_(crypto_sign_SECRETKEYBYTES) {
  crypto_sign_seed_keypair(public_key_.data(), secret_.expose_for_writing().data(), seed.data());
  sign::wipe_traces();
}

StepKey StepKey::next_after(const Digest& tail) const {
  sign::Secret seed(kSeedSize);
  crypto_generichash(seed.expose_for_writing().data(), kSeedSize, tail.data(), tail.size(),
                     expose_seed().data(), kSeedSize);
  return StepKey(seed.expose());
}

StepSignature StepKey::sign(Bytes message) const {
  StepSignature signature{};
  crypto_sign_detached(signature.data(), nullptr, message.data(), message.size(), secret_.expose().data());
  sign::wipe_traces();
  return signature;
}

sign::Secret StepKey::sign_unrepeatably(Bytes message, Bytes random) const {
  sign::Secret signature(sizeof(StepSignature));
  const bool is_signed =
      sign_with_random_nonce(signature.expose_for_writing(), message, random, secret_.expose(), public_key_);
  sign::wipe_traces();
  if (!is_signed) throw Error("libsodium could not make a signature");
  return signature;
}

}  // namespace ratchetlog
