// The fast check of Ed25519 must give libsodium's answer to everything.
#include "libsign/curve/prepared_key.hpp"

#include <sodium.h>

#include <random>

#include "libsign/core/sodium.hpp"
#include "libsign/curve/field.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::sign::curve {
namespace {

using SignatureBytes = std::array<std::uint8_t, crypto_sign_BYTES>;

// Signs step by step, so that a test can choose what an honest signer would not.
class HandSigner {
 public:
  explicit HandSigner(unsigned seed) : random_(seed), secret_(any_scalar()), key(times_base(secret_)) {
    start_sodium();
  }

  Digest any_scalar() {
    std::array<std::uint8_t, 64> wide{};
    for (std::uint8_t& byte : wide) byte = static_cast<std::uint8_t>(random_());
    Digest scalar;
    crypto_core_ed25519_scalar_reduce(scalar.data(), wide.data());
    return scalar;
  }

  static Digest times_base(const Digest& scalar) {
    Digest point;
    REQUIRE(crypto_scalarmult_ed25519_base_noclamp(point.data(), scalar.data()) == 0);
    return point;
  }

  SignatureBytes sign(const Digest& message, const Digest& nonce, const Digest& r) const {
    Buffer hashed;
    for (const Digest& part : {r, key, message}) hashed.insert(hashed.end(), part.begin(), part.end());
    std::array<std::uint8_t, 64> wide{};
    crypto_hash_sha512(wide.data(), hashed.data(), hashed.size());
    Digest challenge;
    crypto_core_ed25519_scalar_reduce(challenge.data(), wide.data());
    Digest product;
    crypto_core_ed25519_scalar_mul(product.data(), challenge.data(), secret_.data());
    SignatureBytes signature{};
    std::ranges::copy(r, signature.begin());
    crypto_core_ed25519_scalar_add(&signature[32], product.data(), nonce.data());
    return signature;
  }

  SignatureBytes sign(const Digest& message) {
    const Digest nonce = any_scalar();
    return sign(message, nonce, times_base(nonce));
  }

  // Returns the answer that both give.
  bool check(const PreparedKey& prepared, const Digest& message, const SignatureBytes& signature) const {
    const bool expected =
        crypto_sign_verify_detached(signature.data(), message.data(), message.size(), key.data()) == 0;
    REQUIRE(prepared.accepts(message, signature) == expected);
    return expected;
  }

 private:
  std::mt19937 random_;
  Digest secret_;

 public:
  Digest key;
};

Digest sum_of_points(const Digest& left, const Digest& right) {
  Digest sum;
  REQUIRE(crypto_core_ed25519_add(sum.data(), left.data(), right.data()) == 0);
  return sum;
}

constexpr Digest kNeutralPoint{1};
constexpr Digest kPointOfOrderFour{};

TEST_CASE("a prepared Ed25519 key accepts honest signatures, and none with a bit changed") {
  for (unsigned seed = 0; seed < 64; ++seed) {
    HandSigner signer(seed);
    const PreparedKey prepared(signer.key);
    for (unsigned byte = 0; byte < 8; ++byte) {
      const Digest message = signer.any_scalar();
      SignatureBytes signature = signer.sign(message);
      CHECK(signer.check(prepared, message, signature));
      CHECK_FALSE(signer.check(prepared, signer.any_scalar(), signature));
      signature[seed / 8 * 8 + byte] ^= static_cast<std::uint8_t>(1 << seed % 8);
      CHECK_FALSE(signer.check(prepared, message, signature));
    }
  }
}

TEST_CASE("a prepared Ed25519 key refuses what only fits the equation") {
  HandSigner signer(1);
  const PreparedKey prepared(signer.key);
  const Digest message = signer.any_scalar();

  SECTION("a scalar with the group's order added") {
    SignatureBytes signature = signer.sign(message);
    Digest order;
    crypto_core_ed25519_scalar_negate(order.data(), Digest{1}.data());
    sodium_increment(order.data(), order.size());
    sodium_add(&signature[32], order.data(), order.size());
    CHECK_FALSE(signer.check(prepared, message, signature));
  }
  SECTION("a nonce of zero") {
    CHECK_FALSE(signer.check(prepared, message, signer.sign(message, {}, kNeutralPoint)));
  }
  SECTION("a point of small order added to R") {
    const Digest nonce = signer.any_scalar();
    const Digest r = sum_of_points(HandSigner::times_base(nonce), kPointOfOrderFour);
    CHECK_FALSE(signer.check(prepared, message, signer.sign(message, nonce, r)));
  }
}

TEST_CASE("a prepared Ed25519 key with a part of small order accepts the same signatures as libsodium") {
  HandSigner signer(2);
  signer.key = sum_of_points(signer.key, kPointOfOrderFour);
  const PreparedKey prepared(signer.key);
  int accepted = 0;
  for (int round = 0; round < 100; ++round) {
    const Digest message = signer.any_scalar();
    accepted += signer.check(prepared, message, signer.sign(message)) ? 1 : 0;
    CHECK_FALSE(signer.check(prepared, message, signer.sign(message, {}, kPointOfOrderFour)));
  }
  CHECK((accepted > 10 && accepted < 40));
}

TEST_CASE("the curve's field holds at the edges of its limbs") {
  constexpr std::uint64_t kLargest = (std::uint64_t{1} << 54) - 1;
  const Element large{{kLargest, kLargest, kLargest, kLargest, kLargest}};
  const Element small = element_of(encoded(large));
  CHECK(encoded(large * large) == encoded(small * small));
  CHECK(encoded(square(large)) == encoded(small * small));
  CHECK(encoded(large * inverse(small)) == Digest{1});

  const Element p{{kLimbMask - 18, kLimbMask, kLimbMask, kLimbMask, kLimbMask}};
  CHECK(encoded(p) == Digest{});
  CHECK(encoded(p + Element{{18}}) == Digest{18});
  CHECK(encoded(p - Element{{1}}).front() == 0xec);
}

}  // namespace
}  // namespace ratchetlog::sign::curve
