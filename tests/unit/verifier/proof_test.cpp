#include "schema/proof/proof.hpp"

#include "schema/store/untrusted_store.hpp"
#include "tests/rig/sample_log.hpp"
#include "tests/rig/thief.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

Proof prove(const TestLog& log, std::int64_t seq) {
  return UntrustedStore(log.folder.store()).read([&](StoreQueries& store) { return Proof::of(store, seq); });
}

CheckedProof check_with_first_key(const TestLog& log, const Proof& proof) {
  return check_proof(proof, log.request().keys, log.registry);
}

}  // namespace

TEST_CASE("every record can be proved, across rekeys, with the first key alone") {
  TestLog log({.layout = GENERATE(Layout::kRows, Layout::kPacked)});
  log.start();
  for (const int count : {1, 2, 7, 33}) {
    log.send_numbered(count);
    if (count < 5) log.rekey("isum(ed25519,2)");
  }
  for (const SeenEntry& entry : log.check().entries) {
    const Proof proof = Proof::parse(prove(log, entry.seq).text()).value();
    const CheckedProof checked = check_with_first_key(log, proof);
    REQUIRE(checked.refusal.empty());
    CHECK(checked.record.text(checked.record.message) == entry.text);
    CHECK(proof.seal.period == entry.period);
  }
  CHECK_THROWS_WITH(prove(log, 1000), "record 1000 is not in the store");
}

TEST_CASE("no byte of a proof can change unnoticed") {
  TestLog log({.scheme = "isum(ed25519,2)"});
  log.start();
  log.rekey("isum(ed25519,1)");
  log.send_numbered(5);
  const Buffer original = prove(log, 5).encode();
  REQUIRE(check_with_first_key(log, Proof::decode(original).value()).refusal.empty());
  for (std::size_t index = 0; index < original.size(); ++index) {
    Buffer changed = original;
    changed[index] ^= static_cast<std::uint8_t>(1U << index % 8);
    const auto proof = Proof::decode(changed);
    if (proof && check_with_first_key(log, *proof).refusal.empty()) FAIL("byte " << index);
  }
}

TEST_CASE("a proof holds nothing that would let a neighbour be read or guessed") {
  TestLog log;
  log.start();
  Batch batch{.bookmarks = {{0, "journal", "a telling cursor"}}};
  for (const char* text : {"left neighbour", "the one", "right neighbour"})
    batch.records.push_back(full_record(text, log.host.wall(), batch.arena));
  log.pacer->seal_some(batch);

  const Proof proof = prove(log, 3);
  REQUIRE(check_with_first_key(log, proof).refusal.empty());
  const std::string bytes(text_of(proof.encode()));
  const auto stored = UntrustedStore(log.folder.store()).read([](StoreQueries& store) {
    return store.batch(*store.newest_seal());
  });
  const Buffer salts = stored->salts();
  CHECK_THAT(bytes, mentions("the one"));
  for (const Bytes secret : {bytes_of("neighbour"), bytes_of("cursor"), Bytes(*stored->row.attachments.seed),
                             Bytes(salts).first(16), Bytes(salts).last(16)}) {
    CHECK(bytes.find(text_of(secret)) == std::string::npos);
  }
}

TEST_CASE("an altered record cannot be proved, but its neighbour can") {
  const SampleLog log;
  log.sql("UPDATE records SET priority = 0 WHERE seq = 6");
  CHECK_THROWS_WITH(prove(log, 6), mentions("not as it was sealed"));
  CHECK(check_with_first_key(log, prove(log, 5)).refusal.empty());
}

TEST_CASE("a proof counts only under a key that was handed, or that such a key named") {
  SampleLog log;
  CHECK_THAT(check_with_first_key(TestLog({.seed = 2}), prove(log, 6)).refusal, mentions("another log"));

  const LogKeyPtr fresh = log.load_key(log.rekey_afresh());
  log.start();
  const Proof proof = prove(log, 20);
  CHECK_THAT(check_with_first_key(log, proof).refusal, mentions("no key given vouches"));
  CHECK(check_proof(proof, {fresh}, log.registry).refusal.empty());

  Thief thief(log);
  thief.hand_over(log.host.wall(), [](PublicKeyFile& successor) { successor.policy.min_retention = 0; });
  thief.write("forged", log.host.wall());
  const Proof forged = prove(log, log.number("SELECT max(seq) FROM records"));
  CHECK_THAT(check_proof(forged, {fresh}, log.registry).refusal, mentions("no key given vouches"));
}

TEST_CASE("a proof by a key that a fresh one has replaced is refused, and names the fresh key") {
  SampleLog log;
  SampleLog twin;
  const LogKeyPtr fresh = twin.load_key(twin.rekey_afresh());
  log.start();
  const std::vector keys{log.load_key(log.folder.public_key()), fresh};
  CHECK(check_proof(prove(log, 6), keys, log.registry).refusal.empty());
  CHECK_THAT(check_proof(prove(log, log.number("SELECT max(seq) FROM records")), keys, log.registry).refusal,
             mentions("the fresh key " + to_hex(fresh->identity())));
}

}  // namespace ratchetlog::test
