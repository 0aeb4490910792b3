#include "schema/base/codecs.hpp"
#include "schema/base/error.hpp"
#include "schema/log/attest/checkpoint.hpp"
#include "schema/log/format/leaf.hpp"
#include "schema/log/format/secret_key.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

Seal example_closing() {
  return {.log = {1},
          .key = {2},
          .number = 7,
          .period = 3,
          .kind = SealKind::kClosing,
          .sealed_at = 1'000'000,
          .first_seq = 12,
          .deadline = 2'000'000,
          .root = {3},
          .extensions = {.bookmarks = {{"journal", "s=1"}},
                         .discontinuity = "why",
                         .successor = Digest{4},
                         .pruned_before = 2}};
}

PublicKeyFile example_key() {
  return {
      "web1.example", "mmm(ed25519)", {30 * kDay, Digest{9}}, Succession{{1}, 40, Digest{2}}, Buffer(32, 7)};
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

}  // namespace

TEST_CASE("a seal has one encoding, so no changed bit decodes to the same seal") {
  const Seal seal =
      GENERATE(example_closing(), Seal{.first_seq = 5, .count = 2, .earliest = 1, .latest = 2, .batch = {8}});
  const Buffer encoded = seal.encode();
  REQUIRE(Seal::decode(encoded).value().hash() == seal.hash());

  for (std::size_t bit = 0; bit < 8 * encoded.size(); ++bit) {
    Buffer altered = encoded;
    altered[bit / 8] ^= static_cast<std::uint8_t>(1U << (bit % 8));
    const auto decoded = Seal::decode(altered);
    REQUIRE((!decoded || decoded->hash() != seal.hash()));
  }
  CHECK_FALSE(Seal::decode(Bytes(encoded).first(encoded.size() - 1)));
}

TEST_CASE("an unknown extension is kept, and counts as understood unless it is marked") {
  Extensions extensions{.unknown = {{0x0044, {1, 2}}}};
  CHECK(Extensions::decode(extensions.encode()).value().understood());
  extensions.unknown[0x8044] = {};
  CHECK_FALSE(Extensions::decode(extensions.encode()).value().understood());
}

TEST_CASE("bytes cannot move between a record's strings without changing its leaf") {
  LeafHasher hasher({}, 0, 2);
  const Digest leaf = hasher.hash(0, {.peer = "ab", .raw = "d", .sd = "c"});
  CHECK(leaf != hasher.hash(0, {.peer = "a", .raw = "d", .sd = "bc"}));
  CHECK(leaf != hasher.hash(0, {.peer = "ab", .raw = "cd"}));
  CHECK(leaf != hasher.hash(1, {.peer = "ab", .raw = "d", .sd = "c"}));
  CHECK(leaf != LeafHasher({1}, 0, 2).hash(0, {.peer = "ab", .raw = "d", .sd = "c"}));
}

TEST_CASE("a public key keeps its identity however it was saved") {
  const PublicKeyFile key = example_key();
  const std::string text = key.text();
  std::string utf16 = "\xff\xfe";
  for (const char each : text) utf16 += {each, '\0'};

  for (const std::string& saved :
       {text, replaced(text, "\n", "\r\n"), replaced(text, "\n", "\r"), "\xef\xbb\xbf" + text, utf16,
        replaced(text, " ", "\u00a0"), text.substr(0, text.size() - 1),
        "\n" + replaced(text, "\n", " \n\n    ")}) {
    CHECK(PublicKeyFile::parse(saved).identity() == key.identity());
  }
}

TEST_CASE("a bad public key is refused with its cause") {
  const std::string text = example_key().text();
  CHECK_THROWS_WITH(PublicKeyFile::parse(""), mentions("not a ratchetlog public key"));
  CHECK_THROWS_WITH(PublicKeyFile::parse(replaced(text, "key 1", "key 2")), mentions("format 2 is newer"));
  CHECK_THROWS_WITH(PublicKeyFile::parse(replaced(text, "public", "secret")),
                    mentions("this is a secret key"));
  CHECK_THROWS_WITH(PublicKeyFile::parse(replaced(text, "30d", "soon")),
                    mentions("'min-retention:' line has a bad value"));
  CHECK_THROWS_WITH(PublicKeyFile::parse(text.substr(0, text.find("key: "))),
                    mentions("'key:' line is missing"));
  CHECK_THROWS_WITH(PublicKeyFile::parse(text + text), mentions("text after"));
}

TEST_CASE("a secret key file shows any damage, and ignores what follows it") {
  const SecretKeyFile file{example_key(), 41, sign::Secret::copy_of(bytes_of("state"))};
  const sign::Secret secret = file.encode();
  Buffer encoded(secret.expose().begin(), secret.expose().end());
  for (std::uint8_t& byte : encoded) {
    byte ^= 1;
    REQUIRE_THROWS_AS(SecretKeyFile::decode(encoded), Error);
    byte ^= 1;
  }
  encoded.resize(encoded.size() + 100, 0xee);
  CHECK(SecretKeyFile::decode(encoded).period == 41);
  CHECK(text_of(SecretKeyFile::decode(encoded).state.expose()) == "state");
}

TEST_CASE("a checkpoint is a signed note that carries its seal") {
  const Checkpoint checkpoint{"web1.example", example_closing(), {5, 6}};
  const std::string text = checkpoint.text();
  CHECK(
      text.starts_with("web1.example\n12\n" + to_base64(checkpoint.seal.root) + "\n\n\u2014 web1.example "));

  const std::string cosigned =
      replaced(text, "\n\n", "\n\n\u2014 witness.example AAAA\n\u2014 web1.example AAAAAAAA\n");
  const Checkpoint read = Checkpoint::parse(replaced(cosigned, "\n", "\r\n"));
  CHECK(read.seal.hash() == checkpoint.seal.hash());
  CHECK(read.signature == checkpoint.signature);

  CHECK_THROWS_WITH(Checkpoint::parse(replaced(text, "\n12\n", "\n13\n")), mentions("size or root"));
  CHECK_THROWS_WITH(Checkpoint::parse(replaced(text, "web1", "web2")), mentions("no signature line"));
  CHECK_THROWS_WITH(Checkpoint::parse("hello\n"), mentions("not a checkpoint"));
}

}  // namespace ratchetlog::test
