#include <ratchetlog/sign/assisted/chained.hpp>
#include <ratchetlog/sign/assisted/client.hpp>
#include <ratchetlog/sign/assisted/sas.hpp>
#include <ratchetlog/sign/assisted/server.hpp>
#include <ratchetlog/sign/keys.hpp>
#include <ratchetlog/sign/registry.hpp>

#include <bit>

#include "libsign/core/encoding.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::sign::assisted {
namespace {

constexpr Digest kServerName{7};
constexpr Digest kClientSeed{9};

struct OrdinaryKey {
  SigningKey key = SigningKey::generate(Registry().parse("ed25519"), Secret::random(kSeedSize));
  VerifyingKey public_key{key.scheme(), key.public_key()};
  int signatures = 0;
  Sign sign = [this](Bytes text) {
    ++signatures;
    return key.sign(text).bytes;
  };
  Verify verify = [this](Bytes text, Bytes signature) { return public_key.accepts(0, text, signature); };
};

struct Signing {
  Buffer memory = Buffer(SaotsClient::memory_for(kSubset256, 100));
  SaotsClient client;

  explicit Signing(const Digest& seed = kClientSeed)
      : client(SaotsClient::create(kSubset256, memory, kServerName, "meter", seed).value()) {}

  Buffer next(std::string_view message) {
    REQUIRE(client.sign(bytes_of(message)));
    Buffer request = to_buffer(client.pending());
    REQUIRE(client.acknowledge(Request::parse(kSubset256, request).value().digest()));
    return request;
  }
};

const auto kDiscard = [](const auto&) {};

TEST_CASE("digests map to subsets in the order of the combinatorial number system") {
  // That order is the numeric order of the subsets as bit masks, so counting checks every digest.
  for (const SubsetParameters parameters :
       {SubsetParameters{1, 2, 1, 32}, {2, 4, 3, 32}, {4, 6, 3, 32}, {6, 8, 4, 32}, {12, 15, 7, 32}}) {
    unsigned mask = 0;
    for (unsigned x = 0; x < 1U << parameters.digest_bits; ++x) {
      do ++mask;
      while (static_cast<unsigned>(std::popcount(mask)) != parameters.revealed);
      const unsigned shifted = x << (16 - parameters.digest_bits);
      const Digest digest{static_cast<std::uint8_t>(shifted >> 8), static_cast<std::uint8_t>(shifted), 0xff};
      REQUIRE(subset_of(parameters, digest) == Subset(mask));
    }
  }
}

TEST_CASE("each set of parameters has a subset for its largest digest") {
  for (const SubsetParameters& parameters : {kSubset80, kSubset128, kSubset160, kSubset256}) {
    Digest digest;
    digest.fill(0xff);
    const Subset largest = subset_of(parameters, digest);
    digest[parameters.digest_bits / 8 - 1] = 0xfe;
    CHECK(largest.count() == parameters.revealed);
    CHECK((largest >> parameters.secrets).none());
    CHECK(largest != subset_of(parameters, digest));
  }
}

TEST_CASE("no byte of a request can change") {
  Buffer memory(SaotsClient::memory_for(kSubset80, 5));
  SaotsClient client = SaotsClient::create(kSubset80, memory, kServerName, "meter", kClientSeed).value();
  REQUIRE(client.sign(bytes_of("hello")));
  const ChainState chain{.key = client.registration().first_key};
  REQUIRE(chain.judge(Request::parse(kSubset80, client.pending()).value()) == Standing::kNext);
  for (std::size_t i = 0; i < client.pending().size(); ++i) {
    Buffer altered = to_buffer(client.pending());
    altered[i] ^= 1;
    const auto request = Request::parse(kSubset80, altered);
    CAPTURE(i);
    REQUIRE((!request || chain.judge(*request) != Standing::kNext));
  }
}

TEST_CASE("a client resends the same bytes, signs nothing else meanwhile, and forgets its key") {
  Signing device;
  REQUIRE(device.client.sign(bytes_of("one")));
  const Buffer request = to_buffer(device.client.pending());
  Buffer saved = to_buffer(device.client.state());
  CHECK(text_of(saved).find(text_of(kClientSeed)) == std::string_view::npos);

  SaotsClient resumed = SaotsClient::resume(kSubset256, saved).value();
  CHECK_FALSE(resumed.sign({}));
  CHECK_FALSE(resumed.acknowledge(Digest{}));
  CHECK(to_buffer(resumed.pending()) == request);
  for (const std::size_t torn : {std::size_t{0}, std::size_t{40}, std::size_t{137}, saved.size() - 1}) {
    Buffer damaged = saved;
    damaged[torn] ^= 1;
    CHECK_FALSE(SaotsClient::resume(kSubset256, damaged));
  }
  CHECK_FALSE(Signing().client.sign(Buffer(200)));
}

TEST_CASE("work done ahead gives the same request, and is never used for another key") {
  Signing plain;
  Signing prepared;
  const auto ahead = std::make_unique<Precomputed>();
  prepared.client.precompute(*ahead);
  Precomputed stale = *ahead;
  for (Precomputed* each : {ahead.get(), &stale}) {
    const Buffer expected = plain.next("hello");
    REQUIRE(prepared.client.sign(bytes_of("hello"), each));
    CHECK(to_buffer(prepared.client.pending()) == expected);
    CHECK(each->key.secrets == decltype(each->key.secrets){});
    REQUIRE(prepared.client.acknowledge(Request::parse(kSubset256, expected).value().digest()));
  }
}

TEST_CASE("a SAOTS server signs each good request once, and its disputes can be settled") {
  const Variant variant = GENERATE(Variant::kTransparent, Variant::kStatement);
  OrdinaryKey key;
  Signing device;
  const Registration client = device.client.registration();
  std::vector<Buffer> archive;
  bool disk_works = true;
  const Keep keep = [&](Bytes request) {
    if (!disk_works) throw Error("disk full");
    archive.push_back(to_buffer(request));
  };
  const auto permits = [](const Request& request) { return text_of(request.message) != "forbidden"; };
  SaotsServer server(kSubset256, client, variant, key.sign, keep, permits);
  const std::vector requests{device.next("one"), device.next("forbidden"), device.next("three")};

  CHECK(server.handle(requests[1]).standing == Standing::kFuture);
  CHECK(server.handle(Signing(Digest{1}).next("one")).standing == Standing::kForged);
  disk_works = false;
  CHECK_THROWS(server.handle(requests[0]));
  disk_works = true;
  CHECK(key.signatures == 0);
  const auto first = server.handle(requests[0]).signature;
  CHECK(server.handle(requests[0]).signature == first);
  CHECK_FALSE(server.handle(requests[1]).signature);
  const Buffer signature = server.handle(requests[2]).signature.value();
  CHECK(server.handle(requests[0]).standing == Standing::kStale);
  CHECK(key.signatures == 2);
  CHECK(key.verify(bytes_of("three"), signature) == (variant == Variant::kTransparent));

  SaotsServer restarted(kSubset256, client, variant, key.sign, keep);
  CHECK_THROWS(restarted.replay(archive[1]));
  for (const Buffer& request : archive) restarted.replay(request);
  CHECK(restarted.handle(requests[2]).signature == signature);

  const auto settle = [&](std::string_view message, Bytes claimed) {
    return settle_saots(kSubset256, client, {variant, 2, bytes_of(message), claimed}, key.verify, archive);
  };
  CHECK(settle("three", signature) == Ruling::kClientBound);
  CHECK(settle("four", signature) == Ruling::kNotSigned);
  CHECK(settle("four", key.sign(signed_text(variant, client, 2, bytes_of("four")))) ==
        Ruling::kServerCheated);

  Signing clone;
  clone.next("one");
  clone.next("forbidden");
  CHECK(server.handle(clone.next("other")).standing == Standing::kConflict);
  CHECK(settle("three", signature) == Ruling::kClientCheated);
  archive.erase(archive.begin() + 1);
  CHECK(settle("three", signature) == Ruling::kServerCheated);
}

TEST_CASE("with hash chains, a missing receipt blocks progress and a second one convicts the server") {
  constexpr std::uint32_t kLength = 11;
  OrdinaryKey key;
  const auto signer = [] { return ChainSigner(kSubset256, kServerName, "meter", kClientSeed, kLength); };
  ChainedClient client(signer(), key.verify, {});
  const ChainRegistration registration = client.registration();
  std::vector<Buffer> archive;
  ChainedServer server(kSubset256, registration, key.sign,
                       [&](Bytes request) { archive.push_back(to_buffer(request)); });
  std::vector<ChainedReceipt> kept;

  for (std::uint32_t i = 0; i < kLength; ++i) {
    const Buffer request = to_buffer(client.sign(bytes_of(std::to_string(i))));
    Buffer altered = request;
    altered.back() ^= 1;
    CHECK_FALSE(server.handle(altered));
    const Buffer signature = server.handle(request).value();
    CHECK(server.handle(request) == signature);
    CHECK_FALSE(client.accept(key.key.sign(chained_statement(registration, altered)).bytes, kDiscard));
    CHECK_THROWS(client.accept(signature, [](const ChainedReceipt&) { throw Error("disk full"); }));
    CHECK_THROWS_WITH(client.sign({}), test::mentions("no receipt"));
    REQUIRE(client.accept(signature, [&](const ChainedReceipt& receipt) { kept.push_back(receipt); }));
  }
  CHECK_THROWS_WITH(client.sign({}), test::mentions("used up"));
  CHECK_FALSE(server.handle(archive[3]));
  CHECK(key.signatures == kLength);

  ChainedServer restarted(kSubset256, registration, key.sign, kDiscard);
  for (const Buffer& request : archive) restarted.replay(request);
  CHECK(restarted.handle(archive.back()) == kept.back().signature);

  // By now the server has seen deeper values of nearly every chain, so it can make these itself.
  ChainedReceipt invented{signer().sign(kLength - 1, bytes_of("x"))};
  invented.request.push_back('x');
  CHECK(settle_chained(kSubset256, registration, invented, key.verify, kept) == Ruling::kNotSigned);
  invented.signature = key.sign(chained_statement(registration, invented.request));
  CHECK(settle_chained(kSubset256, registration, invented, key.verify, kept) == Ruling::kServerCheated);
  CHECK(settle_chained(kSubset256, registration, kept[0], key.verify, kept) == Ruling::kClientBound);
  invented.request.back() = 'y';
  invented.signature = key.sign(chained_statement(registration, invented.request));
  CHECK(settle_chained(kSubset256, registration, invented, key.verify, {}) == Ruling::kServerCheated);
}

TEST_CASE("a server can answer with hash chains of its own") {
  ChainSigner own(kSubset256, kServerName, "server for meter", Digest{3}, 5);
  ChainVerifier answers(kSubset256, own.registration());
  ChainedClient client(ChainSigner(kSubset256, kServerName, "meter", kClientSeed, 5),
                       [&](Bytes text, Bytes signature) { return answers.is_next(text, signature); }, {});
  ChainedServer server(kSubset256, client.registration(), std::move(own), kDiscard);
  Buffer earlier;
  for (int i = 0; i < 5; ++i) {
    const Buffer signature = server.handle(client.sign(bytes_of("same"))).value();
    CHECK_FALSE(client.accept(earlier, kDiscard));
    REQUIRE(client.accept(signature, [&](const ChainedReceipt& receipt) {
      answers.advance(chained_statement(client.registration(), receipt.request), receipt.signature);
    }));
    earlier = signature;
  }
}

TEST_CASE("SAS releases a token only for the server's signature on the client's own message") {
  constexpr Digest kShared{5};
  OrdinaryKey key;
  SasClient client(kServerName, "meter", kClientSeed, 6, kShared, key.verify, {});
  const ChainRegistration registration = client.registration();
  SasServer server(registration, kShared, key.sign, kDiscard);
  SasReceiver receiver(registration, key.verify);
  std::vector<SasSignature> made;

  for (int i = 0; i < 5; ++i) {
    const SasRequest request = client.request(bytes_of(std::to_string(i)));
    // Anyone knows the token, from the last signature.
    SasRequest substituted = request;
    substituted.message.push_back('!');
    CHECK_FALSE(server.handle(substituted));
    CHECK_FALSE(client.finish(key.sign(sas_statement(registration, substituted)), kDiscard));
    CHECK_THROWS(client.request({}));

    const Buffer signature = server.handle(request).value();
    CHECK(SasServer(registration, kShared, key.sign, kDiscard, request).handle(request) == signature);
    CHECK_FALSE(receiver.accepts({request, signature, request.token}));
    made.push_back(client.finish(signature, kDiscard).value());
    CHECK(receiver.accepts(made.back()));
  }
  CHECK_THROWS_WITH(client.request({}), test::mentions("used up"));
  CHECK_FALSE(server.handle(made[1].request));
  CHECK(receiver.accepts(made[1]));

  CHECK(settle_sas(registration, made[2], key.verify, made) == Ruling::kClientBound);
  SasSignature invented = made[2];
  invented.request.message.push_back('!');
  CHECK(settle_sas(registration, invented, key.verify, made) == Ruling::kNotSigned);
  invented.server_signature = key.sign(sas_statement(registration, invented.request));
  CHECK(settle_sas(registration, invented, key.verify, made) == Ruling::kServerCheated);
}

}  // namespace
}  // namespace ratchetlog::sign::assisted
