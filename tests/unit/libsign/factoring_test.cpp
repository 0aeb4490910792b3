// The forgeries that the factoring-based schemes allow without their range checks. Each test first shows that
// its forgery satisfies the scheme's equation, so that only the check stands in the way.
#include "libsign/factoring/parameters.hpp"
#include "libsign/factoring/pebbles.hpp"
#include "libsign/factoring/trapdoor.hpp"
#include "libsign/numbers/fixed_base.hpp"
#include "tests/unit/libsign/specimens.hpp"

namespace ratchetlog::sign {
namespace {

constexpr std::size_t kNumberSize = 64;  // All keys here have K = 512 and L = 64.
const std::vector<std::string> kSquaringSpecs{"bm(2,512,64)", "ar(2,512,64)", "fast-bm(2,512,64)",
                                              "fast-ar(2,512,64)"};

// What anybody can compute.
struct Outsider {
  explicit Outsider(const SigningKey& signer) : key(signer), parsed(parameters(), signer.public_key()) {}

  static FactoringParameters parameters() {
    Arguments arguments("any", "any", {std::uint64_t{1}, std::uint64_t{512}, std::uint64_t{64}});
    return FactoringParameters(arguments, 1);
  }

  Buffer challenge(std::uint64_t period, const Number& y, Bytes e = {}) const {
    return parsed.challenge(period, e, y, enveloped(key, period));
  }

  bool accepts(std::uint64_t period, const Number& z, Bytes challenge, Bytes e = {}) const {
    return verifier_of(key).accepts(period, kTestMessage, joined({e, z.buffer(kNumberSize), challenge}));
  }

  const SigningKey& key;
  FactoringPublicKey parsed;
  const Modulus& n = parsed.n();
};

Number first_number(Bytes bytes) { return Number(bytes.first(kNumberSize)); }

// An ir signature for `period`, with any exponent and the matching root of 1 / v.
bool ir_accepts(const Outsider& outsider, std::uint64_t period, const Number& e, const Number& root) {
  const Modulus& n = outsider.n;
  REQUIRE((n.times(n.power(root, e), first_number(outsider.parsed.numbers())) == 1));
  const Buffer challenge = outsider.challenge(period, n.power(7, e), e.buffer(9));
  return outsider.accepts(period, n.times(7, n.power(root, Number(challenge))), challenge, e.buffer(9));
}

// V[j,j], from among the pebbles in the state.
Number ir_secret(const SigningKey& key) {
  const Buffer fields = fields_of(key);
  const Buffer interval = joined({big_endian(key.period()), big_endian(key.period())});
  const std::size_t pebble = text_of(fields).find(text_of(joined({interval, interval})),
                                                  2 * kNumberSize + 2 * key.scheme()->periods() + 8);
  return first_number(Bytes(fields).subspan(pebble + 32));
}

}  // namespace

TEST_CASE("the public key cannot sign for period T, where it is the secret key") {
  const SigningKey key = key_of("ar(2,512,64)");
  const Outsider outsider(key);
  const Buffer challenge = outsider.challenge(4, 1);
  Number z = outsider.n.power(first_number(outsider.parsed.numbers()), Number(challenge));
  Buffer chosen = challenge;
  for (std::uint64_t y = 2; z > outsider.n.value() >> 1; ++y) {
    chosen = outsider.challenge(4, y);
    z = outsider.n.times(y, outsider.n.power(first_number(outsider.parsed.numbers()), Number(chosen)));
  }
  REQUIRE(key.scheme()
              ->verifier(key.public_key())
              ->accepts(4, enveloped(key, 4), joined({z.buffer(kNumberSize), chosen})));
  CHECK_FALSE(outsider.accepts(4, z, chosen));
}

TEST_CASE("Z = 0 and Z = N, which force Y = 0, are refused") {
  const SigningKey key = key_of(GENERATE(from_range(kSquaringSpecs)));
  const Outsider outsider(key);
  CHECK_FALSE(outsider.accepts(0, 0, outsider.challenge(0, 0)));
  CHECK_FALSE(outsider.accepts(0, outsider.n.value(), outsider.challenge(0, 0)));
}

TEST_CASE("N - Z and Z + N are refused") {
  SigningKey key = key_of(GENERATE(from_range(kSquaringSpecs)));
  const Outsider outsider(key);
  Buffer signature;
  do {
    signature = key.sign(kTestMessage).bytes;
  } while ((first_number(signature) + outsider.n.value()).size() > kNumberSize);
  const Number z = first_number(signature);
  const Bytes challenge = Bytes(signature).subspan(kNumberSize);
  REQUIRE(outsider.accepts(0, z, challenge));
  CHECK_FALSE(outsider.accepts(0, outsider.n.value() - z, challenge));
  CHECK_FALSE(outsider.accepts(0, outsider.n.value() + z, challenge));
}

TEST_CASE("gq refuses Z = 0, Z = N and Z + N") {
  SigningKey key = key_of("gq(512,64)");
  const Outsider outsider(key);
  for (const Number& z : {Number(), outsider.n.value()})
    CHECK_FALSE(outsider.accepts(0, z, outsider.challenge(0, 0)));

  const Number e = (Number(1) << 64) + 13;
  const Number s(Bytes(fields_of(key)).last(kNumberSize));
  for (std::uint64_t r = 2;; ++r) {
    const Buffer challenge = outsider.challenge(0, outsider.n.power(r, e));
    const Number z = outsider.n.times(r, outsider.n.power(s, Number(challenge)));
    REQUIRE(outsider.accepts(0, z, challenge));
    if ((z + outsider.n.value()).size() > kNumberSize) continue;
    CHECK_FALSE(outsider.accepts(0, z + outsider.n.value(), challenge));
    break;
  }
}

TEST_CASE("no state of mmm-gq holds a factor of its N, their seed, or an earlier period's secret") {
  const Secret seed = left_seed(counting_seed().expose());
  Expander expander(seed.expose());
  Meter unwatched;
  std::vector<Buffer> gone{to_buffer(seed.expose())};
  for (int factor = 0; factor < 2; ++factor)
    gone.push_back(draw_prime(expander, 256, PrimeKind::kBlum, unwatched).buffer(32));
  SigningKey key = key_of("mmm-gq(4,512,64)");
  REQUIRE((Number(gone[1]) * Number(gone[2]) == first_number(key.public_key())));
  for (; !key.exhausted(); key.update()) {
    const Buffer fields = fields_of(key);
    CHECK(std::ranges::none_of(gone, [&](const Buffer& secret) { return holds(fields, secret); }));
    // In the state, the period's s follows its v, which is the end of a signature's shared part.
    const Signature signature = key.sign(kTestMessage);
    const std::size_t v =
        text_of(fields).find(text_of(Bytes(signature.bytes).first(signature.shared).last(kNumberSize)));
    REQUIRE(v != std::string_view::npos);
    gone.push_back(to_buffer(Bytes(fields).subspan(v + kNumberSize, kNumberSize)));
  }
}

TEST_CASE("a fixed base's table gives the same powers as OpenSSL") {
  const unsigned bits = GENERATE(512U, 768U, 2048U);
  Expander expander(counting_seed().expose());
  const Number all_ones = (Number(1) << bits) - 1;
  const Modulus n(all_ones - (expander.bytes(bits / 8) >> 3 << 1));
  const Number base = expander.below(n.value());
  const FixedBase table(n, base);
  std::vector<Number> exponents{0, 1, 2, Number(1) << (bits - 1), all_ones};
  while (exponents.size() < 20) exponents.push_back(expander.bytes(bits / 8));
  for (const Number& exponent : exponents) CHECK((table.power(exponent) == n.power(base, exponent)));
  CHECK_THROWS_AS(table.power(all_ones + 1), Error);
}

TEST_CASE("ar moves on by L squarings, as fewer would allow backdating") {
  const std::string spec = GENERATE("ar(2,512,64)", "fast-ar(2,512,64)");
  const auto secret_at = [&](std::uint64_t period) {
    return first_number(Bytes(fields_of(key_of(spec, period))).subspan(2 * kNumberSize));
  };
  const Modulus n(first_number(key_of(spec).public_key()));
  CHECK((n.power(secret_at(0), Number(1) << 64) == secret_at(1)));
}

TEST_CASE("the state holds nothing beyond the period's secrets, and signing adds no nonce to it") {
  const auto [spec, numbers] =
      GENERATE(table<std::string, std::size_t>({{"bm(2,512,64)", 1 + 64 + 64},
                                                {"ar(2,512,64)", 3},
                                                {"fast-bm(2,512,64)", 1 + 64 + 64 + 2},
                                                {"fast-ar(2,512,64)", 5}}));
  SigningKey key = key_of(spec);
  const Buffer first = fields_of(key);
  CHECK(first.size() == numbers * kNumberSize);
  CHECK(key.sign(kTestMessage).bytes != key.sign(kTestMessage).bytes);
  CHECK(fields_of(key) == first);
  key.update();
  for (std::size_t i = 0; i < key.public_key().size() / kNumberSize - 1; ++i) {
    CHECK_FALSE(
        holds(fields_of(key), item_at(Bytes(first).subspan(key.public_key().size()), i, kNumberSize)));
  }
}

TEST_CASE("no state holds a factor of N, or phi") {
  const auto [spec, kind] = GENERATE(table<std::string, PrimeKind>({{"bm(2,512,64)", PrimeKind::kBlum},
                                                                    {"fast-ar(2,512,64)", PrimeKind::kSafe},
                                                                    {"ir-opt(4,512,64)", PrimeKind::kSafe}}));
  const SigningKey key = key_of(spec);
  Expander expander(counting_seed().expose());
  Meter unwatched;
  const Number p = draw_prime(expander, 256, kind, unwatched);
  const Number q = draw_prime(expander, 256, kind, unwatched);
  REQUIRE((p * q == first_number(key.public_key())));
  for (const Number& secret : {p, q, (p - 1) * (q - 1)})
    CHECK_FALSE(holds(fields_of(key), secret.buffer(secret.size())));
}

TEST_CASE("a verification that would take minutes is refused when the SPEC is read") {
  for (const char* spec : {"ar(16)", "fast-ar(16)", "bm(24)", "fast-bm(24)"})
    CHECK(Registry().parse(spec)->security_bits() == 128);
  CHECK_THROWS_WITH(Registry().parse("fast-ar(17)"),
                    mentions("verification time grows") && mentions("at most 16"));
  CHECK_THROWS_WITH(Registry().parse("mmm(bm(62))"), mentions("at most 24"));
}

TEST_CASE("ir refuses an exponent outside its period's bucket") {
  SigningKey key = key_of(GENERATE("ir(3,512,64)", "ir-opt(4,512,64)"), 3);
  const Outsider outsider(key);
  const Number e(Bytes(key.sign(kTestMessage).bytes).first(9));
  REQUIRE(ir_accepts(outsider, 3, e, ir_secret(key)));
  CHECK_FALSE(ir_accepts(outsider, 2, e, ir_secret(key)));
  CHECK_FALSE(ir_accepts(outsider, 3, 1, *outsider.n.inverse(first_number(outsider.parsed.numbers()))));
  for (const Number& z : {Number(), outsider.n.value()}) {
    CHECK_FALSE(outsider.accepts(3, z, outsider.challenge(3, 0, e.buffer(9)), e.buffer(9)));
  }
}

TEST_CASE("pebbling reaches the same keys as plain ir") {
  SigningKey plain = key_of("ir(5,512,64)");
  SigningKey pebbled = key_of("ir-opt(5,512,64)");
  CHECK(same_bytes(plain.public_key(), pebbled.public_key()));
  for (; !plain.exhausted(); plain.update(), pebbled.update())
    CHECK((ir_secret(plain) == ir_secret(pebbled)));
}

TEST_CASE("pebbling keeps d + 1 pebbles, none in the past, at d exponentiations an update") {
  const unsigned depth = GENERATE(range(1U, 15U));
  CAPTURE(depth);
  const std::int64_t periods = std::int64_t{1} << depth;
  Pebbles pebbles = kPebbling.plan(periods);
  bool within_bounds = true;
  for (std::int64_t period = 0; period < periods; ++period) {
    unsigned raised = 0;
    if (period > 0)
      kPebbling.enter(pebbles, period, [&](Secret& /*value*/, std::int64_t /*shed*/) { ++raised; });
    within_bounds =
        within_bounds && raised <= depth && pebbles.size() <= depth + 1 &&
        std::ranges::count(pebbles, Interval{period, period}, &Pebble::held) == 1 &&
        std::ranges::all_of(pebbles, [&](const Pebble& pebble) { return pebble.held.first >= period; });
  }
  CHECK(within_bounds);
}

}  // namespace ratchetlog::sign
