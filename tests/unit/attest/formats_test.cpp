#include "schema/files/load.hpp"
#include "schema/log/attest/cosignature.hpp"
#include "schema/store/newest_checkpoint.hpp"
#include "tests/rig/sample_log.hpp"
#include "tests/unit/attest/parties.hpp"
#include "tests/unit/test.hpp"
#include "verifier/options/attesters.hpp"
#include "verifier/rules/attest/attester_set.hpp"

namespace ratchetlog::test {
namespace {

constexpr Micros kNoon = TestHost::kFirstMorning + 4 * kHour;

SignatureLine only_line(const std::string& text) { return SignatureLine::parse_all(text).value().at(0); }

}  // namespace

TEST_CASE("no bit of a cosignature or of its head can change") {
  const SampleLog log;
  const Checkpoint checkpoint = newest_checkpoint(log.folder.store());
  const TestWitness witness("w.example");
  const WitnessKey key(witness.key().text());
  const SignatureLine line = only_line(witness.cosign(checkpoint, kNoon));
  const std::string head = head_text(checkpoint.name, {20, checkpoint.seal.root});
  REQUIRE(key.cosigned(head, line) == kNoon);

  int accepted = 0;
  for (std::size_t bit = 0; bit < 8 * line.signature.size(); ++bit) {
    SignatureLine altered = line;
    altered.signature[bit / 8] ^= static_cast<std::uint8_t>(1U << (bit % 8));
    accepted += key.cosigned(head, altered) ? 1 : 0;
  }
  CHECK(accepted == 0);
  CHECK_FALSE(key.cosigned(head_text(checkpoint.name, {21, checkpoint.seal.root}), line));
  CHECK_FALSE(key.cosigned(head_text("other.example", {20, checkpoint.seal.root}), line));
  CHECK_FALSE(key.cosigned(head, only_line(witness.cosign(checkpoint, 0))));
}

TEST_CASE("a witness's key is read under either type, and a damaged one is named") {
  NoteKey key = TestWitness("w.example").key();
  const std::string text = key.text();
  key.type = NoteKey::Type::kEd25519;
  CHECK(WitnessKey(key.text()).get().text() == text);
  CHECK_THROWS_WITH(WitnessKey("x" + text), mentions("does not match its id"));
  CHECK_THROWS_WITH(WitnessKey(text.substr(0, text.size() - 4)), mentions("copied whole"));
  CHECK_THROWS_WITH(WitnessKey("w.example"), mentions("NAME+ID+BASE64"));
  CHECK_THROWS_WITH(WitnessKey("PRIVATE+KEY+" + text), !mentions(text.substr(20)));
  key.type = static_cast<NoteKey::Type>(6);
  CHECK_THROWS_WITH(WitnessKey(key.text()), mentions("only Ed25519"));
}

TEST_CASE("signature lines are read strictly") {
  const std::string line = SignatureLine{"w", 1, {2}}.text();
  CHECK(SignatureLine::parse_all(line + line)->size() == 2);
  for (const std::string& bad :
       {line.substr(0, line.size() - 1), line + "\n", "-" + line.substr(3),
        std::string("\u2014 w\x1b AAAAAQI=\n"), std::string("\u2014 w AAAAAQ==\n")}) {
    CHECK_FALSE(SignatureLine::parse_all(bad));
  }
}

TEST_CASE("a stamp outlives its certificate, but must date from the certificate's life") {
  const ScratchFolder scratch;
  TestAuthority authority(scratch / "tsa.pem", kNoon - kDay, kNoon + kDay);
  const TsaRoots roots = load_tsa_roots(authority.root);
  REQUIRE(Clock().wall() > kNoon + kDay);
  CHECK(roots.name() == "CN=tsa");
  CHECK_FALSE(authority.stamp(Digest{1}, kNoon).fault_under(roots));
  CHECK_THAT(authority.stamp(Digest{1}, kNoon + 2 * kDay).fault_under(roots).value(), mentions("expired"));
  CHECK_THAT(authority.stamp(Digest{1}, kNoon - 2 * kDay).fault_under(roots).value(), mentions("not yet"));

  const TestAuthority namesake(scratch / "other.pem", kNoon - kDay, kNoon + kDay);
  CHECK(namesake.stamp(Digest{1}, kNoon).fault_under(roots));

  authority.accuracy_seconds = 30;
  CHECK(authority.stamp(Digest{1}, kNoon).time() == kNoon + 30 * kSecond);
}

TEST_CASE("a reply must answer the request, and a stamp's time cannot be changed") {
  const ScratchFolder scratch;
  const TestAuthority authority(scratch / "tsa.pem", kNoon - kDay, kNoon + kDay);
  const Buffer reply = authority.reply(TimeStamp::request(Digest{1}, 7), kNoon);
  CHECK_THROWS_WITH(TimeStamp::from_reply(reply, Digest{2}, 7), mentions("something else"));
  CHECK_THROWS_WITH(TimeStamp::from_reply(reply, Digest{1}, 8), mentions("another request"));
  CHECK_THROWS_WITH(TimeStamp::from_reply(Bytes(reply).first(50), Digest{1}, 7),
                    mentions("not a time-stamp"));
  CHECK_THROWS_WITH(TimeStamp::from_reply(authority.reply(bytes_of("?"), kNoon), Digest{1}, 7),
                    mentions("refused with status 2"));

  std::string token(text_of(TimeStamp::from_reply(reply, Digest{1}, 7).line().signature));
  token.replace(token.find("20260304120000Z"), 10, "2026030411");
  const TimeStamp backdated = TimeStamp::from_token(bytes_of(token)).value();
  CHECK(backdated.time() == kNoon - kHour);
  CHECK(backdated.fault_under(load_tsa_roots(authority.root)));
}

TEST_CASE("roots and witnesses' keys are read as people save them") {
  const ScratchFolder scratch;
  const std::string pem = file_content(TestAuthority(scratch / "tsa.pem", 0, kNoon).root);
  const std::string keys = "# ours\n" + TestWitness("a").key().text() + "\n" + TestWitness("b").key().text();
  const auto from_windows = [](const std::string& text) {
    std::string wide = "\xff\xfe";
    for (const char each : text)
      wide += each == '\n' ? std::string("\r\0\n\0 \0", 6) : std::string{each, '\0'};
    return wide;
  };
  std::string bundle;
  for (int copy = 0; copy < 150; ++copy) bundle += "Subject: tsa\n" + pem;
  set_file_content(scratch / "bundle.pem", from_windows(bundle));
  set_file_content(scratch / "a+b.txt", from_windows(keys));
  CHECK(load_tsa_roots(scratch / "bundle.pem").certificates().size() == 150);
  CHECK(load_attesters({.witnesses = {scratch / "a+b.txt"}})->quorum == 2);

  set_file_content(scratch / "cut.pem", pem + pem.substr(0, 200));
  CHECK_THROWS_WITH(load_tsa_roots(scratch / "cut.pem"), mentions("certificate 2 is damaged"));
  CHECK_THROWS_WITH(load_tsa_roots(scratch / "a+b.txt"), mentions("holds no certificate"));
}

TEST_CASE("every key in the text of a --witness counts") {
  const std::string keys =
      TestWitness("a.example").key().text() + "\n" + TestWitness("b.example").key().text();
  CHECK(load_attesters({.witnesses = {keys}})->quorum == 2);
  CHECK_THROWS_WITH(load_attesters({.witnesses = {"\xff\xfe+"}}), mentions("holds no witness's key"));
}

TEST_CASE("one witness is one voice in a quorum") {
  NoteKey key = TestWitness("a").key();
  const std::string text = key.text();
  CHECK_THROWS_WITH(load_attesters({.witnesses = {text, text}, .quorum = "2"}), mentions("from 1 to 1"));
  CHECK_THROWS_WITH(load_attesters({.witnesses = {text}, .quorum = "0"}), mentions("from 1 to 1"));
  CHECK_THROWS_WITH(load_attesters({.quorum = "1"}), mentions("needs --witness"));
  key.name = "b";
  CHECK_THROWS_WITH(load_attesters({.witnesses = {text, key.text()}}), mentions("same key"));
}

}  // namespace ratchetlog::test
