// What every scheme must do.
#include "tests/unit/libsign/specimens.hpp"

namespace ratchetlog::sign {
namespace {

// Copies with one bit changed, at most `count` of them, spread from the first byte to the last.
std::vector<Buffer> with_a_bit_flipped(Bytes original, std::size_t count) {
  count = std::min(count, original.size());
  std::vector<Buffer> copies(count, to_buffer(original));
  for (std::size_t i = 0; i < count; ++i) {
    copies[i][i * (original.size() - 1) / (count - 1)] ^= static_cast<std::uint8_t>(1U << (i % 8));
  }
  return copies;
}

bool accepted_under(const SchemePtr& scheme, Bytes public_key, std::uint64_t period, Bytes signature) {
  try {
    return VerifyingKey(scheme, public_key).accepts(period, kTestMessage, signature);
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

TEST_CASE("every registered scheme has a specimen and a working example") {
  for (const Registry::Entry& entry : test_registry().entries()) {
    const std::string name = entry.usage.substr(0, entry.usage.find_first_of("(N"));
    CAPTURE(name);
    CHECK(std::ranges::any_of(kAllSpecimens, [&](const std::string& spec) {
      return name.ends_with('-') ? spec.starts_with(name) : spec.substr(0, spec.find('(')) == name;
    }));
    CHECK_THAT(entry.example, mentions(name));
    CHECK(test_registry().parse(entry.example)->spec() == entry.example);
    CHECK(test_registry().parse(entry.example)->periods() >= 128);
  }
}

TEST_CASE("every period signs and verifies, across serialisation, until the key is exhausted",
          "[every-scheme]") {
  const std::string spec = GENERATE(from_range(kSpecimens));
  CAPTURE(spec);
  SigningKey key = key_of(spec);
  SigningKey reloaded = key_of(spec);
  const SchemePtr scheme = key.scheme();
  const Buffer public_key = to_buffer(key.public_key());
  VerifyingKey verifier = verifier_of(key);

  for (std::uint64_t period = 0; period < scheme->periods(); ++period, key.update(), reloaded.update()) {
    CAPTURE(period);
    const Secret state = reloaded.serialise();
    CHECK(state.size() <= key.max_serialised_size());
    reloaded = SigningKey::load(scheme, state.expose());
    CHECK(same_bytes(reloaded.serialise().expose(), state.expose()));
    REQUIRE(reloaded.period() == period);
    CHECK(same_bytes(reloaded.public_key(), public_key));

    const Signature signature = key.sign(kTestMessage);
    const Signature of_nothing = reloaded.sign({});
    CHECK(signature.bytes.size() <= scheme->traits().max_signature_size);
    CHECK(verifier.accepts(period, kTestMessage, signature.bytes));
    CHECK(verifier.accepts(period, {}, of_nothing.bytes));
    CHECK_FALSE(verifier.accepts(period, kTestMessage, of_nothing.bytes));

    const Signature another = key.sign({});
    REQUIRE(another.shared == signature.shared);
    CHECK(same_bytes(Bytes(another.bytes).first(another.shared),
                     Bytes(signature.bytes).first(signature.shared)));

    for (const std::uint64_t wrong :
         {period - 1, period + 1, period + scheme->periods(), scheme->periods(), kUnlimited}) {
      CHECK_FALSE(verifier.accepts(wrong, kTestMessage, signature.bytes));
    }
  }

  SigningKey spent = SigningKey::load(scheme, key.serialise().expose());
  CHECK(spent.exhausted());
  CHECK(fields_of(spent) == public_key);
  CHECK_THROWS_WITH(spent.sign(kTestMessage), mentions("exhausted"));
  CHECK_THROWS_WITH(spent.update(), mentions("exhausted"));
}

TEST_CASE("an altered signature or public key fails, whatever the verifier has seen", "[every-scheme]") {
  const std::string spec = GENERATE(from_range(kSpecimens));
  CAPTURE(spec);
  const std::uint64_t period = test_registry().parse(spec)->periods() / 2;
  SigningKey key = key_of(spec, period);
  const Buffer signature = key.sign(kTestMessage).bytes;
  VerifyingKey verifier = verifier_of(key);

  std::vector<Buffer> altered = with_a_bit_flipped(signature, 40);
  altered.insert(altered.end(), {{},
                                 to_buffer(Bytes(signature).first(signature.size() - 1)),
                                 joined({signature, Buffer(1)}),
                                 Buffer(signature.size(), 0),
                                 Buffer(signature.size(), 0xff)});
  for (const Buffer& bytes : altered) CHECK_FALSE(verifier.accepts(period, kTestMessage, bytes));
  REQUIRE(verifier.accepts(period, kTestMessage, signature));
  for (const Buffer& bytes : altered) CHECK_FALSE(verifier.accepts(period, kTestMessage, bytes));
  CHECK(verifier.accepts(period, kTestMessage, signature));

  for (const Buffer& bytes : with_a_bit_flipped(key.public_key(), 8)) {
    CHECK_FALSE(accepted_under(key.scheme(), bytes, period, signature));
  }
  CHECK_THROWS_WITH(VerifyingKey(key.scheme(), key.public_key().subspan(1)), mentions("bytes"));
}

TEST_CASE("no bit of a default signature can change unnoticed") {
  SigningKey key = key_of(std::string(kDefaultSpec), 9);
  const Buffer signature = key.sign(kTestMessage).bytes;
  VerifyingKey verifier = verifier_of(key);
  REQUIRE(verifier.accepts(9, kTestMessage, signature));
  std::size_t accepted = 0;
  for (std::size_t bit = 0; bit < 8 * signature.size(); ++bit) {
    Buffer altered = signature;
    altered[bit / 8] ^= static_cast<std::uint8_t>(1U << (bit % 8));
    if (verifier.accepts(9, kTestMessage, altered)) ++accepted;
  }
  CHECK(accepted == 0);
}

TEST_CASE("a damaged state is refused", "[every-scheme]") {
  const std::string spec = GENERATE(from_range(kSpecimens));
  CAPTURE(spec);
  const SigningKey key = key_of(spec);
  const Secret state = key.serialise();
  std::vector<Buffer> damaged = with_a_bit_flipped(state.expose(), 8);
  damaged.insert(
      damaged.end(),
      {{}, to_buffer(state.expose().first(state.size() - 1)), joined({state.expose(), Buffer(1)})});
  for (const Buffer& bytes : damaged)
    CHECK_THROWS_WITH(SigningKey::load(key.scheme(), bytes), mentions("damaged"));
  CHECK_THROWS_WITH(SigningKey::load(Registry().parse("isum(ed25519,7)"), state.expose()),
                    mentions("not a key of"));
}

TEST_CASE("generation reports rising progress, and can be cancelled", "[every-scheme]") {
  const std::string spec = GENERATE(from_range(kSpecimens));
  CAPTURE(spec);
  const SchemePtr scheme = test_registry().parse(spec);
  std::vector<double> reports;
  const SigningKey key =
      SigningKey::generate(scheme, counting_seed(), [&](double done) { reports.push_back(done); });
  CHECK(same_bytes(key.public_key(), key_of(spec).public_key()));
  CHECK(std::ranges::is_sorted(reports));
  REQUIRE(reports.size() >= 2);
  CHECK(reports.back() == 1);
  CHECK(reports[reports.size() - 2] > 0.999);  // The estimate of the work was right.

  const auto cancel = [](double /*done*/) { throw std::domain_error("cancelled"); };
  CHECK_THROWS_AS(SigningKey::generate(scheme, counting_seed(), cancel), std::domain_error);
}

}  // namespace ratchetlog::sign
