// What keys and compiled programs of release 1.0.0 take for granted, and no symbol's name shows.
#include <ratchetlog/sign/plugin.h>

#include <ratchetlog/sign/assisted/chained.hpp>
#include <ratchetlog/sign/assisted/client.hpp>
#include <ratchetlog/sign/assisted/sas.hpp>
#include <ratchetlog/sign/assisted/server.hpp>

#include "tests/unit/libsign/specimens.hpp"

namespace ratchetlog::sign {

// A public key holds its SPEC without them, so another default would change what an old key means.
TEST_CASE("the defaults of a SPEC never change") {
  const auto shortest = [](const std::string& spec) { return Registry().parse(spec)->spec(); };
  CHECK(shortest("mmm(ed25519,32)") == "mmm(ed25519)");
  for (const std::string name : {"bm", "ar", "fast-bm", "fast-ar", "ir", "ir-opt"})
    CHECK(shortest(name + "(2,3072,256)") == name + "(2)");
  for (const std::string name : {"fmtseq", "fmtseq-tcr"}) {
    CHECK(shortest(name + "(17,3,7,16)") == name);
    for (const int height : {1, 2, 6, 7, 12, 13, 14, 15, 16, 18, 19, 20}) {
      const std::string start = name + "(" + std::to_string(height);
      const std::string defaults =
          "," + std::to_string((height + 5) / 6) + "," + std::to_string(std::min(height / 2, 7)) + ",16)";
      CHECK(shortest(start + defaults) == start + ")");
    }
  }
}

#if defined(__LP64__) && defined(__GLIBCXX__)
TEST_CASE("the types in the installed headers keep their layout") {
  using Plugin = ratchetlog_sign_scheme;
  CHECK(std::vector{offsetof(Plugin, version), offsetof(Plugin, security_bits), offsetof(Plugin, name),
                    offsetof(Plugin, periods), offsetof(Plugin, signatures_per_period),
                    offsetof(Plugin, public_key_size), offsetof(Plugin, signature_size),
                    offsetof(Plugin, state_size), offsetof(Plugin, generate), offsetof(Plugin, sign),
                    offsetof(Plugin, update), offsetof(Plugin, verify)} ==
        std::vector<std::size_t>{0, 4, 8, 16, 24, 32, 40, 48, 56, 64, 72, 80});
  CHECK(std::vector{sizeof(Registry), sizeof(Registry::Entry), sizeof(Scheme), sizeof(Secret), sizeof(Sha256),
                    sizeof(Signature), sizeof(SigningKey),
                    sizeof(VerifyingKey)} == std::vector<std::size_t>{24, 96, 104, 16, 112, 32, 8, 8});

  namespace a = assisted;
  CHECK(std::vector{sizeof(a::ChainedClient), sizeof(a::ChainedServer), sizeof(a::ChainSigner),
                    sizeof(a::ChainState), sizeof(a::ChainVerifier), sizeof(a::Claim), sizeof(a::OneTimeKey),
                    sizeof(a::Precomputed), sizeof(a::Request), sizeof(a::SaotsClient),
                    sizeof(a::SaotsServer), sizeof(a::SasClient), sizeof(a::SasReceiver),
                    sizeof(a::SasServer), sizeof(a::SasSignature)} ==
        std::vector<std::size_t>{208, 440, 144, 104, 120, 48, 56, 16768, 176, 40, 384, 288, 152, 344, 136});
}
#endif

}  // namespace ratchetlog::sign
