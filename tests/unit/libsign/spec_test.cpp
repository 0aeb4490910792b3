#include "ratchetlog/sign/later_schemes.hpp"
#include "tests/unit/libsign/spy.hpp"

namespace ratchetlog::sign {

TEST_CASE("a SPEC has one canonical form") {
  const auto [written, canonical] = GENERATE(table<std::string, std::string>({
      {" mmm ( ed25519 , 32 ) ", "mmm(ed25519)"},
      {"isum(ed25519,007)", "isum(ed25519,7)"},
      {"ar(8,3072,256)", "ar(8)"},
      {"fmtseq(17,3,7,16)", "fmtseq"},
      {"fmtseq(20,4,7,1)", "fmtseq(20,4,7,1)"},
      {"gq(3072,256)", "gq"},
      {"mmm-gq(32,3072,256)", "mmm-gq"},
      {"fmtseq-short(17,3,7,16)", "fmtseq-short"},
      {"ar(8,3072,160)", "ar(8,3072,160)"},
      {"sum(mmm(rsa-2048,32), bm(4,2048,256))", "sum(mmm(rsa-2048),bm(4,2048))"},
  }));
  CHECK(Registry().parse(written)->spec() == canonical);
}

TEST_CASE("a scheme is as strong as its weakest part") {
  const auto [spec, bits] = GENERATE(table<std::string, unsigned>({
      {"mmm(ed25519)", 128},
      {"rsa-3072", 128},
      {"rsa-8192", 128},
      {"isum(rsa-2048,4)", 112},
      {"sum(ed25519,dsa-1536)", 80},
      {"product(ecdsa-k163,ed25519)", 80},
      {"product(ed25519,ecdsa-k233)", 112},
      {"fast-ar(4,2048,160)", 80},
      {"ir(4,3072,160)", 80},
      {"bmtree(rsa-512,2)", 0},
      {"fmtseq", 128},
      {"fmtseq-short", 64},
      {"mmm-gq", 128},
      {"mmm-gq(32,2048,160)", 80},
      {"product(fmtseq,fmtseq-tcr)", 64},
  }));
  CAPTURE(spec);
  CHECK(Registry().parse(spec)->security_bits() == bits);
}

TEST_CASE("a bad SPEC gets one line that names the cause") {
  const auto [spec, cause] = GENERATE(table<std::string, std::string>({
      {"", "expected a scheme's name at character 1"},
      {"Ed25519", "expected a scheme's name"},
      {"mmm(ed25519", "expected ',' or ')' at character 12"},
      {"mmm(ed25519))", "expected the end"},
      {"mmm()", "expected a scheme's name at character 5"},
      {"mmm(\x1b[2J\n)", "expected a scheme's name"},
      {"/tmp/evil.so", "expected a scheme's name"},
      {"mmm(ed448)", "unknown scheme 'ed448'"},
      {"mmm", "mmm(A[,E]): argument 1 must be a scheme"},
      {"sum(ed25519,4)", "argument 2 must be a scheme"},
      {"isum(ed25519)", "isum(A,D): D must be a number from 0 to 32"},
      {"isum(ed25519,ed25519)", "D must be a number"},
      {"isum(ed25519,-1)", "expected a scheme's name"},
      {"isum(ed25519,18446744073709551617)", "D must be a number"},
      {"ed25519(1)", "too many arguments"},
      {"rsa-3000", "multiple of 256"},
      {"rsa-03072", "number of bits"},
      {"rsa-", "number of bits"},
      {"rsa-4294970368", "number of bits"},
      {"dsa-4096", "N must be 1024"},
      {"ar(4,1000)", "multiple of 256"},
      {"gq(1000)", "gq([K[,L]]): K must be a multiple of 256"},
      {"mmm-gq(0)", "E must be a number from 1 to 48"},
      {"fmtseq(4,5)", "L must be a number from 1 to 4"},
      {"fmtseq(4,2,4)", "S must be below D"},
      {"fmtseq(17,3,7,120)", "signature could exceed 1 MiB"},
      {"fmtseq(28,1)", "secret key could exceed 16 MiB"},
      {"mmm(mmm(ed25519))", "2^63 periods"},
      {"trivial(ed25519,20)", "public key would exceed 16 MiB"},
      {"krawczyk(ed25519,18)", "secret key could exceed 16 MiB"},
      {"bmtree(bm(1),16)", "signature could exceed 1 MiB"},
      {"isum(isum(isum(isum(isum(isum(isum(isum(ed25519,0),0),0),0),0),0),0),0)", "deeper than 8"},
      {std::string(100000, '('), "longer than 256"},
  }));
  CAPTURE(spec.substr(0, 80));
  CHECK_THROWS_WITH(Registry().parse(spec), mentions(cause) && !mentions("\n") && !mentions("\x1b"));
}

TEST_CASE("a key that would take days is refused at once, though it can be verified") {
  const SchemePtr scheme = Registry().parse("isum(ed25519,32)");
  CHECK_THROWS_WITH(SigningKey::generate(scheme, counting_seed()), mentions("many hours"));
  CHECK_NOTHROW(VerifyingKey(scheme, Digest{}));
}

TEST_CASE("the names that release 1.0.0 lacks are known, and a plugin that had one keeps it") {
  using Names = std::set<std::string>;
  CHECK(later_schemes_in("product(mmm-gq(4),sum(mmm(mldsa65),gq))") == Names{"gq", "mldsa65", "mmm-gq"});
  CHECK(later_schemes_in("sum(mmm(rsa-3072),sum(fmtseq-tcr,ed448))").empty());

  for (const std::string name : {"gq", "mldsa65"}) {
    const auto own = std::make_shared<Spy>(name);
    Registry registry;
    registry.add(own);
    CHECK(registry.parse(name) == own);
    CHECK_THROWS_WITH(registry.add(own), mentions("already"));
  }
}

TEST_CASE("a seed must have 32 bytes") {
  CHECK_THROWS_WITH(SigningKey::generate(Registry().parse("ed25519"), Secret(31)), mentions("32 bytes"));
}

}  // namespace ratchetlog::sign
