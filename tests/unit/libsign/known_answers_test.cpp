// Keys and signatures must stay the same for good, or old logs stop verifying.
#include "tests/unit/libsign/specimens.hpp"

namespace ratchetlog::sign {
namespace {

// A release's file is never edited.
std::string known_answers() {
  const std::filesystem::path folder = RATCHETLOG_SOURCE_DIR "/tests/unit/libsign";
  return test::file_content(folder / "known_answers.txt") +
         test::file_content(folder / "known_answers_1.1.txt");
}

// Besides the specimens: the default scheme, and full sizes where they are quick enough.
std::vector<std::string> specs_with_answers() {
  std::vector<std::string> specs = kAllSpecimens;
  specs.insert(specs.end(), {std::string(kDefaultSpec), "rsa-3072", "dsa-1536", "dsa-2048", "dsa-3072",
                             "ar(2)", "gq", "mmm-gq"});
  return specs;
}

std::string fingerprint(Bytes bytes) { return hex(Bytes(Sha256().update(bytes).finish()).first(16)); }

std::string written(Bytes signature) {
  return signature.size() > 4096 ? fingerprint(signature) : hex(signature);
}

}  // namespace

TEST_CASE("every scheme gives its known answers", "[every-scheme]") {
  std::istringstream lines(known_answers());
  std::vector<std::string> seen;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('#')) continue;
    std::string spec, public_key, state, nonces, signature, excess;
    std::uint64_t period = 0;
    std::istringstream(line) >> spec >> period >> public_key >> state >> nonces >> signature >> excess;
    CAPTURE(spec);
    REQUIRE((excess.empty() && (nonces == "fixed" || nonces == "random")));
    seen.push_back(spec);
    if (to_run_here({spec}).empty()) continue;
    SigningKey key = key_of(spec, period);
    CHECK(fingerprint(key.public_key()) == public_key);
    if (state != "-") CHECK(fingerprint(key.serialise().expose()) == state);
    const Buffer own = key.sign(kTestMessage).bytes;
    if (nonces == "fixed") CHECK(written(own) == signature);
    CHECK(verifier_of(key).accepts(period, kTestMessage, nonces == "fixed" ? own : unhex(signature)));
  }
  CHECK(std::ranges::is_permutation(seen, specs_with_answers()));
}

// For a new scheme, run `libsign_tests "[print-answers]"` and add its line to the newest file.
TEST_CASE("print the answers of this build", "[.print-answers]") {
  for (const std::string& spec : to_run_here(specs_with_answers())) {
    const SchemePtr scheme = test_registry().parse(spec);
    const std::uint64_t period = std::min<std::uint64_t>(scheme->periods() - 1, 5);
    SigningKey key = key_of(spec, period);
    SigningKey twin = SigningKey::generate(scheme, counting_seed());
    while (twin.period() < period) twin.update();
    const std::string state = fields_of(key) == fields_of(twin) ? fingerprint(key.serialise().expose()) : "-";
    const Buffer signature = key.sign(kTestMessage).bytes;
    std::printf("%s %s %s %s %s %s\n", spec.c_str(), std::to_string(period).c_str(),
                fingerprint(key.public_key()).c_str(), state.c_str(),
                twin.sign(kTestMessage).bytes == signature ? "fixed" : "random", written(signature).c_str());
  }
}

TEST_CASE("the Cardano profiles reproduce cardano-base's keys and signatures") {
  const auto folder = test::shared_data("data/vectors/cardano-kes");
  if (!folder) return;
  const auto [name, prefix] =
      GENERATE(table<std::string, std::string>({{"cardano", ""}, {"cardano-compact", "compact"}}));
  const auto vector = [&folder, prefix = prefix](const std::string& file) {
    return hex(bytes_of(test::file_content(*folder / (prefix + file + ".bin"))));
  };
  const auto generate = [name = name](const std::string& depth) {
    return SigningKey::generate(Registry().parse(name + "(" + depth + ")"),
                                Secret::copy_of(bytes_of("test string of 32 byte of lenght")));
  };
  for (const std::string depth : {"0", "1", "6"})
    CHECK(hex(fields_of(generate(depth))) == vector("key" + depth));

  const Bytes message = bytes_of("test message");
  SigningKey key = generate("6");
  CHECK(hex(key.public_key()) == "9b527f5907bd9ba20956d5b1db91d679b666b0c7e4c3a336eb6165ac58f99501");
  CHECK(hex(key.sign(message).bytes) == vector("key6Sig"));
  key.update();
  CHECK(hex(fields_of(key)) == vector("key6update1"));
  while (key.period() < 5) key.update();
  CHECK(hex(fields_of(key)) == vector("key6update5"));
  CHECK(hex(key.sign(message).bytes) == vector("key6Sig5"));
  CHECK(key.sign(message).shared == 0);
  CHECK(verifier_of(key).accepts(5, message, unhex(vector("key6Sig5"))));
}

}  // namespace ratchetlog::sign
