// Every way of hashing side by side gives OpenSSL's digests.
#include "ratchetlog/sign/sha256_many.hpp"

#include <openssl/evp.h>

#include <numeric>
#include <random>

#include "libsign/lanes/vector_step.hpp"
#include "tests/unit/libsign/specimens.hpp"

namespace ratchetlog::sign {
namespace {

// This processor's, and the vector code in plain instructions, which runs even without AVX-512.
std::vector<HashEngine> engines_to_test() {
  std::vector<HashEngine> engines(hash_engines().begin(), hash_engines().end());
  engines.push_back({"sixteen lanes", 16, 1, [](const Lane* lanes, std::size_t blocks) {
                       step_with_vectors<SixteenWords>(lanes, blocks);
                     }});
  return engines;
}

// Each message has an allocation of its own, so that a sanitizer sees a read past its end.
void check_against_openssl(const HashEngine& engine, const std::vector<std::size_t>& sizes) {
  static std::mt19937 random;
  std::vector<Buffer> messages;
  std::vector<Digest> expected(sizes.size());
  for (const std::size_t size : sizes) {
    Digest& digest = expected[messages.size()];
    Buffer& message = messages.emplace_back(size);
    for (std::uint8_t& byte : message) byte = static_cast<std::uint8_t>(random());
    EVP_Digest(message.data(), size, digest.data(), nullptr, EVP_sha256(), nullptr);
  }
  std::vector<Digest> digests(sizes.size());
  engine.hash(std::vector<Bytes>(messages.begin(), messages.end()), digests);
  CHECK((digests == expected));
}

}  // namespace

TEST_CASE("every hash engine agrees with OpenSSL, whatever the lengths and the number of messages") {
  const HashEngine engine = GENERATE(from_range(engines_to_test()));
  CAPTURE(engine.name);
  std::vector<std::size_t> every_length(260);
  std::iota(every_length.begin(), every_length.end(), 0);
  check_against_openssl(engine, every_length);

  std::mt19937 random;
  for (std::size_t count = 0; count <= 8 * kMostLanes + 3; ++count) {
    CAPTURE(count);
    std::vector<std::size_t> sizes(count, 64);
    check_against_openssl(engine, sizes);
    for (std::size_t& size : sizes) size = random() % 700;
    check_against_openssl(engine, sizes);
  }
  check_against_openssl(engine, {3, 70'000, 0, 55, 56, 9'000, 119, 120});
}

TEST_CASE("sha256_many uses the fastest engine, and needs a place for each digest") {
  CHECK(sha256_many_engine() == hash_engines().front().name);
  CHECK(hash_engines().back().name == "portable");
  const std::array messages{bytes_of("abc"), Bytes()};
  std::array<Digest, 2> digests{};
  sha256_many(messages, digests);
  CHECK(hex(digests[0]) == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  CHECK(hex(digests[1]) == "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
  CHECK_THROWS_WITH(sha256_many(messages, std::span(digests).first(1)), mentions("one place"));
}

}  // namespace ratchetlog::sign
