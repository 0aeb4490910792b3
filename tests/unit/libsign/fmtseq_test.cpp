// What FMTseq must do besides what every scheme must.
#include "libsign/hashbased/fmtseq.hpp"

#include <set>

#include "tests/unit/libsign/specimens.hpp"

namespace ratchetlog::sign {
namespace {

TreeId id_from(const Secret& first_seed) {
  TreeId id;
  std::ranges::copy(Bytes(tagged_hash("tree", first_seed.expose())).first(id.size()), id.begin());
  return id;
}

// The seed of every one-time key that grows from counting_seed(), tree after tree.
std::vector<Digest> one_time_seeds(unsigned height, unsigned trees) {
  std::vector<Digest> seeds;
  for (Secret chain = counting_seed(); trees-- > 0;) {
    Secret seed = next_seed(chain);
    const TreeId id = id_from(seed);
    for (std::uint64_t leaf = 0; leaf < power_of_two(height); evolve_seed(seed, id, leaf++))
      seeds.push_back(to_digest(seed.expose()));
  }
  return seeds;
}

// All of the first tree's nodes, by altitude.
std::vector<std::vector<Digest>> whole_tree(unsigned height) {
  const TreeId id = id_from(left_seed(counting_seed().expose()));
  OneTimeKey scratch({});
  std::vector<std::vector<Digest>> nodes(height + 1);
  for (const Digest& seed : one_time_seeds(height, 1))
    nodes[0].push_back(scratch.leaf_of(id, nodes[0].size(), seed));
  for (unsigned altitude = 1; altitude <= height; ++altitude) {
    const std::vector<Digest>& below = nodes[altitude - 1];
    for (std::size_t i = 0; i < below.size() / 2; ++i)
      nodes[altitude].push_back(fractal_node(id, altitude, i, below[2 * i], below[2 * i + 1]));
  }
  return nodes;
}

std::string fmtseq_spec(unsigned height, unsigned levels, unsigned run_bits, unsigned trees) {
  std::string spec = "fmtseq(";
  for (const unsigned number : {height, levels, run_bits, trees}) spec += std::to_string(number) + ",";
  spec.back() = ')';
  return spec;
}

std::uint64_t checksum_in(const OneTimeShape& shape, const Digest& digest) {
  std::uint64_t checksum = 0;
  for (std::size_t i = shape.digest_bits(); i < shape.values(); ++i)
    checksum = 2 * checksum + (shape.bits_of(digest)[i] ? 1 : 0);
  return checksum;
}

}  // namespace

TEST_CASE("the checksum counts a digest's zeros, even if it has nothing else") {
  Digest ones;
  ones.fill(0xff);
  for (const OneTimeShape shape : {OneTimeShape{}, OneTimeShape{.keyed = true}}) {
    CHECK(checksum_in(shape, Digest{}) == shape.digest_bits());
    CHECK(checksum_in(shape, Digest{0x83}) == shape.digest_bits() - 3);
    CHECK(checksum_in(shape, ones) == 0);
  }
}

TEST_CASE("a signature cannot be turned into one of a digest with fewer 1 bits") {
  OneTimeKey key({});
  OneTimeChecker checker({});
  const Secret seed = counting_seed();
  const Digest leaf = key.leaf_of({}, 7, seed.expose());
  const Digest statement{0xc0};
  Buffer signature;
  key.derive({}, 7, seed.expose());
  key.sign(statement, signature);
  REQUIRE(checker.leaf_behind({}, 7, statement, signature) == leaf);

  // Anyone can replace a secret by its commitment. Only the checksum then stands in the way.
  const Digest commitment =
      addressed_hash(address_of(HashUse::kCommitment, {}, 7, 0), item_at(signature, 0, kDigestSize));
  std::ranges::copy(commitment, signature.begin());
  CHECK(checker.leaf_behind({}, 7, Digest{0x40}, signature) != leaf);
}

TEST_CASE("the fractal traversal gives every path of the whole tree") {
  const auto [height, levels] = GENERATE(
      table<unsigned, unsigned>({{1, 1}, {4, 1}, {6, 2}, {6, 3}, {6, 6}, {7, 3}, {7, 5}, {8, 4}, {10, 3}}));
  CAPTURE(height, levels);
  const auto nodes = whole_tree(height);
  SigningKey key = key_of(fmtseq_spec(height, levels, height, 1));
  REQUIRE(same_bytes(key.public_key().last(kDigestSize), nodes[height][0]));
  std::size_t wrong = 0;
  for (std::uint64_t leaf = 0; leaf < power_of_two(height); ++leaf) {
    const Buffer signature = key.sign(kTestMessage).bytes;
    for (unsigned altitude = 0; altitude < height; ++altitude) {
      const Bytes sibling = item_at(signature, height - 1 - altitude, kDigestSize);
      if (!same_bytes(sibling, nodes[altitude][(leaf >> altitude) ^ 1])) ++wrong;
    }
  }
  CHECK(wrong == 0);
  CHECK_THROWS_WITH(key.sign(kTestMessage), mentions("no signature left"));
}

TEST_CASE("a state holds the seed of the next one-time key, and of none that is spent") {
  const unsigned levels = GENERATE(1U, 2U, 5U);
  const std::uint64_t skipped = GENERATE(0U, 3U);
  const std::vector<Digest> seeds = one_time_seeds(5, 3);
  const Secret second_chain = right_seed(counting_seed().expose());
  for (SigningKey key = key_of(fmtseq_spec(5, levels, 3, 3)); !key.exhausted(); key.update()) {
    const auto check_state = [&] {
      const std::uint64_t next = key.period() / 3 * 32 + key.period() % 3 * 8 + 8 - key.signatures_left();
      const Buffer fields = fields_of(key);
      CAPTURE(levels, next);
      CHECK(holds(fields, seeds[next]));
      CHECK(std::none_of(seeds.begin(), seeds.begin() + static_cast<std::ptrdiff_t>(next),
                         [&](const Digest& spent) { return holds(fields, spent); }));
      CHECK_FALSE(holds(fields, counting_seed().expose()));
      CHECK_FALSE(holds(fields, second_chain.expose()));
    };
    check_state();
    while (key.signatures_left() > 0) {
      key.sign(kTestMessage);
      check_state();
      key.skip(skipped);
      check_state();
    }
  }
}

TEST_CASE("preparing, skipping and reloading change no signature") {
  const std::string spec =
      GENERATE("fmtseq(5,3,3,2)", "fmtseq-tcr(4,2,2,2)", "fmtseq-short(4,2,2,2)", "isum(fmtseq(3,2,2,1),1)");
  CAPTURE(spec);
  SigningKey plain = key_of(spec);
  SigningKey prepared = key_of(spec);
  SigningKey idle = key_of(spec);
  VerifyingKey verifier = verifier_of(plain);
  for (; !plain.exhausted(); plain.update(), prepared.update(), idle.update()) {
    REQUIRE((fields_of(idle) == fields_of(plain)));
    for (std::uint64_t used = 0; plain.signatures_left() > 0; ++used) {
      const Buffer signature = plain.sign(kTestMessage).bytes;
      CHECK(verifier.accepts(plain.period(), kTestMessage, signature));
      CHECK(plain.scheme()->signatures_after(plain.period(), signature) == plain.signatures_left());

      prepared.prepare();
      if (used % 2 == 1) prepared = SigningKey::load(plain.scheme(), prepared.serialise().expose());
      CHECK((prepared.sign(kTestMessage).bytes == signature));

      SigningKey skipping = SigningKey::load(plain.scheme(), idle.serialise().expose());
      skipping.prepare();
      skipping.skip(used);
      CHECK((skipping.sign(kTestMessage).bytes == signature));
    }
    CHECK_THROWS_WITH(plain.skip(1), mentions("too few"));
  }
}

TEST_CASE("a slot cannot reach into the next period's run") {
  SigningKey stolen = key_of("fmtseq(3,1,1,1)", 1);
  const Buffer fields = fields_of(stolen);
  StateReader reader(fields);
  Signature forgery;
  stolen.scheme()->load(reader, 1)->sign(1, enveloped(stolen, 0), forgery);
  forgery.bytes[3 * kDigestSize + 3] = 2;  // Leaf 2, as seen from period 0.
  CHECK_FALSE(verifier_of(stolen).accepts(0, kTestMessage, forgery.bytes));
}

TEST_CASE("no link can be dropped, moved, altered or made of a message's signature") {
  const FmtseqShape shape{{}, {2, 1}, 0, 4};
  const std::string spec = fmtseq_spec(2, 1, 0, 4);
  SigningKey key = key_of(spec, 6);
  const Buffer signature = key.sign(kTestMessage).bytes;
  const Bytes first = item_at(signature, 0, shape.link_size());
  const Bytes second = item_at(signature, 1, shape.link_size());
  const Bytes rest = Bytes(signature).subspan(2 * shape.link_size());

  // The first tree signs, as a message, the very statement that its link signs.
  const Buffer fields = fields_of(key_of(spec));
  StateReader reader(fields);
  const Bytes next_key = first.first(TreeKey::kSize);
  Signature message;
  key.scheme()->load(reader, 0)->sign(0, link_statement(TreeKey::from(key.public_key()), 1, next_key),
                                      message);
  const Buffer false_link = joined({next_key, Bytes(message.bytes).first(shape.path_size()),
                                    Bytes(message.bytes).last(shape.one_time.signature_size())});
  Buffer altered = signature;
  altered[shape.link_size() - 1] ^= 1;

  VerifyingKey verifier = verifier_of(key);
  for (const Buffer& forgery : {joined({second, first, rest}), joined({second, second, rest}),
                                joined({false_link, second, rest}), altered}) {
    CHECK_FALSE(verifier.accepts(6, kTestMessage, forgery));
    CHECK(verifier.accepts(6, kTestMessage, signature));
  }
  for (const std::uint64_t period : {3U, 6U})
    CHECK_FALSE(verifier.accepts(period, kTestMessage, joined({second, rest})));
  CHECK(verifier.accepts(3, kTestMessage, key_of(spec, 3).sign(kTestMessage).bytes));
}

TEST_CASE("a TCR signature's digest key is its own, secret until then, and bound by the leaf") {
  SigningKey key = key_of("fmtseq-tcr(2,1,2,1)");
  VerifyingKey verifier = verifier_of(key);
  const std::size_t place = 2 * kDigestSize + FmtseqShape::kSlotSize;
  std::set<Digest> digest_keys;
  for (Buffer shown = to_buffer(key.public_key()); key.signatures_left() > 0;) {
    Buffer signature = key.sign(kTestMessage).bytes;
    const Digest digest_key = to_digest(Bytes(signature).subspan(place));
    CHECK_FALSE(holds(shown, digest_key));
    digest_keys.insert(digest_key);
    append(shown, signature);
    CHECK(signature.size() == place + 137 * kDigestSize);
    CHECK(verifier.accepts(0, kTestMessage, signature));
    signature[place] ^= 1;
    CHECK_FALSE(verifier.accepts(0, kTestMessage, signature));
  }
  CHECK(digest_keys.size() == 4);

  Commitments commitments({.keyed = true});
  CHECK(commitments.leaf({}, 0, Digest{1}) != commitments.leaf({}, 0, Digest{2}));
}

}  // namespace ratchetlog::sign
