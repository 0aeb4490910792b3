// The bases against their standards. These go beneath the envelope, which the standards do not have.
#include <openssl/ec.h>
#include <openssl/objects.h>

#include "libsign/base/dsa_group.hpp"
#include "libsign/numbers/primes.hpp"
#include "tests/unit/libsign/specimens.hpp"

namespace ratchetlog::sign {
namespace {

struct BareResult {
  std::string public_key;
  std::string signature;
};

BareResult sign_bare(const std::string& spec, const std::string& private_key, std::string_view message) {
  const SchemePtr scheme = Registry().parse(spec);
  const Buffer fields = unhex(private_key);
  StateReader reader(fields);
  const auto signer = scheme->load(reader, 0);
  Signature signature;
  signer->sign(0, bytes_of(message), signature);
  CHECK(scheme->verifier(signer->public_key())->accepts(0, bytes_of(message), signature.bytes));
  return {hex(signer->public_key()), hex(signature.bytes)};
}

Number p256_order() {
  const Owned<EC_GROUP, EC_GROUP_free> group(EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1));
  return Number(EC_GROUP_get0_order(group.get()));
}

}  // namespace

TEST_CASE("ed25519 gives the first answer of RFC 8032") {
  const BareResult result =
      sign_bare("ed25519", "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60", "");
  CHECK(result.public_key == "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a");
  CHECK(result.signature ==
        "e5564300c360ac729086e2cc806e828a84877f1eb8e5d974d873e06522490155"
        "5fb8821590a33bacc61e39701cf9b46bd25bf5f0595bbe24655141438e7a100b");
}

TEST_CASE("ecdsa uses the nonces of RFC 6979") {
  const BareResult p256 =
      sign_bare("ecdsa-p256", "c9afa9d845ba75166b5c215767b1d6934e50c3db36e89b127b8a622b120f6721", "test");
  CHECK(p256.public_key == "0360fed4ba255a9d31c961eb74c6356d68c049b8923b61fa6ce669622e60f29fb6");
  CHECK(p256.signature ==
        "f1abb023518351cd71d881567b1ea663ed3efcf6c5132b354f28d3b0b7d38367"
        "019f4113742a2b14bd25926b49c649155f267e60d3814b4c0cc84250e46f0083");
  // The RFC's worked example, whose first two candidates are too large.
  const BareResult k163 = sign_bare("ecdsa-k163", "009a4d6792295a7f730fc3f2b49cbc0f62e862272f", "sample");
  CHECK(k163.signature ==
        "0113a63990598a3828c407c0f4d2438d990df99a7f"
        "01313a2e03f5412ddb296a22e2c455335545672d9f");
}

TEST_CASE("ecdsa refuses the other valid s") {
  SigningKey key = key_of("ecdsa-p256");
  Buffer signature = key.sign(kTestMessage).bytes;
  const std::span s = std::span(signature).last(32);
  (p256_order() - Number(s)).write(s);
  CHECK_FALSE(verifier_of(key).accepts(0, kTestMessage, signature));
}

TEST_CASE("an rsa signature is the PKCS #1 encoding of the digest, raised to d") {
  SigningKey key = key_of("rsa-1024");
  const Modulus n{Number(key.public_key())};
  const Buffer expected = joined({unhex("0001"), Buffer(128 - 3 - 19 - 32, 0xff),
                                  unhex("003031300d060960864801650304020105000420"),
                                  Sha256().update(enveloped(key, 0)).finish()});
  CHECK(n.power(Number(key.sign(kTestMessage).bytes), 65537).buffer(128) == expected);
}

TEST_CASE("every dsa group is sound") {
  for (const DsaSize& size : kDsaSizes) {
    CAPTURE(size.p_bits);
    const DsaGroup group(size);
    CHECK(group.p.value().bits() == size.p_bits);
    CHECK(group.q.bits() == size.q_bits);
    CHECK(is_prime(group.q));
    CHECK(is_prime(group.p.value()));
    CHECK((group.g > 1 && group.p.power(group.g, group.q) == 1));
  }
}

TEST_CASE("malformed public keys are refused") {
  const std::string spec = GENERATE("ecdsa-p256", "rsa-1024", "dsa-1024", "ar(2,512,64)", "ir(3,512,64)",
                                    "bmtree(rsa-512,1)", "gq(512,64)", "mmm-gq(4,512,64)");
  const SchemePtr scheme = Registry().parse(spec);
  CHECK_THROWS_WITH(VerifyingKey(scheme, Buffer(scheme->traits().public_key_size)), mentions("public key"));
  CHECK(ERR_peek_error() == 0);
}

TEST_CASE("the sieve skips no prime") {
  const bool safe = GENERATE(false, true);
  Expander expander(counting_seed().expose());
  Meter unwatched;
  const Number found = draw_prime(expander, 128, safe ? PrimeKind::kSafe : PrimeKind::kBlum, unwatched);

  Buffer start = Expander(counting_seed().expose()).bytes(16).buffer(16);
  start.front() |= 0xc0;
  start.back() |= 3;
  Number expected(start);
  while (!is_prime(expected) || (safe && !is_prime(expected >> 1))) expected = expected + 4;
  CHECK((found == expected));
  CHECK((prime_from(Number(1) << 64) == (Number(1) << 64) + 13));
}

}  // namespace ratchetlog::sign
