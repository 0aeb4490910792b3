// A thief who holds the state of one period gains nothing for the earlier ones.
#include <sodium/crypto_generichash_blake2b.h>

#include "tests/unit/libsign/spy.hpp"

namespace ratchetlog::sign {
namespace {

using Split = std::function<Digest(const Digest& seed, bool right)>;

Digest own_split(const Digest& seed, bool right) { return tagged_hash(right ? "right" : "left", seed); }

Digest cardano_split(const Digest& seed, bool right) {
  const Buffer input = joined({Buffer(1, right ? 2 : 1), seed});
  Digest half;
  crypto_generichash_blake2b(half.data(), half.size(), input.data(), input.size(), nullptr, 0);
  return half;
}

// Every field of the state, and all that up to six splits make of it. Fields are multiples of 8 bytes.
std::vector<Digest> reachable_from(Bytes state, const Split& split) {
  std::vector<Digest> seeds;
  for (std::size_t offset = 0; offset + kSeedSize <= state.size(); offset += 8)
    seeds.push_back(to_digest(state.subspan(offset)));
  const std::size_t parents = seeds.size() * 63;
  for (std::size_t i = 0; i < parents; ++i)
    seeds.insert(seeds.end(), {split(seeds[i], false), split(seeds[i], true)});
  return seeds;
}

bool any_among(const std::vector<Digest>& seeds, const std::set<Digest>& wanted) {
  return std::ranges::any_of(seeds, [&](const Digest& seed) { return wanted.contains(seed); });
}

// Treats the stolen fields as those of period `pretended`, and signs with them for period `target`.
bool forges(const SigningKey& stolen, std::uint64_t pretended, std::uint64_t target, VerifyingKey& verifier) {
  const Buffer fields = fields_of(stolen);
  Signature forgery;
  try {
    StateReader reader(fields);
    stolen.scheme()->load(reader, pretended)->sign(pretended, enveloped(stolen, target), forgery);
  } catch (const Error&) {
    return false;
  }
  return verifier.accepts(target, kTestMessage, forgery.bytes);
}

}  // namespace

TEST_CASE("a stolen state signs for its own period and no earlier one", "[every-scheme]") {
  const std::string spec = GENERATE(from_range(kSpecimens));
  CAPTURE(spec);
  SigningKey key = key_of(spec);
  VerifyingKey verifier = verifier_of(key);
  for (; !key.exhausted(); key.update()) {
    const std::uint64_t theft = key.period();
    CAPTURE(theft);
    REQUIRE(forges(key, theft, theft, verifier));
    if (theft > 0) CHECK_FALSE(holds(fields_of(key), counting_seed().expose()));
    for (std::uint64_t earlier = 0; earlier < theft; ++earlier) {
      CAPTURE(earlier);
      CHECK_FALSE(forges(key, theft, earlier, verifier));
      CHECK_FALSE(forges(key, earlier, earlier, verifier));
    }
  }
}

// This covers a retained root or right seed of a sum, Krawczyk's certifier and chain, a tree's ancestors, and
// a top key left at its epoch's period: each is, or leads to, a key that has signed.
TEST_CASE("no key that has signed can be derived from a later state") {
  const std::string spec = GENERATE(
      "trivial(spy,2)", "krawczyk(spy,3)", "bmtree(spy,3)", "sum(isum(spy,1),isum(spy,2))", "isum(spy,4)",
      "product(isum(spy,1),isum(spy,2))", "product(spy,isum(spy,1))", "product(trivial(spy,2),spy)",
      "mmm(spy,4)", "mmm(sum(spy,spy),3)", "krawczyk(isum(spy,1),2)", "bmtree(isum(spy,1),2)");
  CAPTURE(spec);
  for (SpiedKey spied(spec); !spied.key.exhausted(); spied.key.update()) {
    CAPTURE(spied.key.period());
    const std::vector<Digest> reachable = reachable_from(fields_of(spied.key), own_split);
    CHECK_FALSE(any_among(reachable, spied.record.used_seeds));
    spied.key.sign(kTestMessage);
    CHECK(any_among(reachable, spied.record.used_seeds));  // The search does find the current key.
  }
}

TEST_CASE("no earlier leaf can be derived from a Cardano state") {
  std::set<Digest> used;
  for (SigningKey key = key_of("cardano(4)"); !key.exhausted(); key.update()) {
    const Buffer fields = fields_of(key);
    CHECK_FALSE(any_among(reachable_from(fields, cardano_split), used));
    used.insert(to_digest(fields));
  }
  const std::vector<Digest> at_first = reachable_from(fields_of(key_of("cardano(4)")), cardano_split);
  CHECK(std::ranges::all_of(used, [&](const Digest& leaf) { return any_among(at_first, {leaf}); }));
}

}  // namespace ratchetlog::sign
