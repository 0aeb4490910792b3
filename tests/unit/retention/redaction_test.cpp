
#include "schema/base/codecs.hpp"
#include "schema/proof/proof.hpp"
#include "schema/store/removal.hpp"
#include "schema/store/untrusted_store.hpp"
#include "tests/rig/officer.hpp"
#include "tests/rig/sample_log.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

bool carry_out(const TestLog& log, const Redaction& order) {
  StoreWriter store(log.folder.store(), nullptr);
  store.database().execute("PRAGMA synchronous = OFF");
  const bool is_new = redact(store, order, log.request().keys[0]->file());
  REQUIRE(clear_traces(store, order.seq));
  return is_new;
}

// What someone with the files would do to make a removal look like a redaction.
std::string by_hand(const TestLog& log, const Redaction& order) {
  const SealedBatch batch = UntrustedStore(log.folder.store()).read([&](StoreQueries& store) {
    return store.batch_holding(order.seq);
  });
  Buffer salts = batch.salts();
  std::fill_n(salts.begin() + 16 * (order.seq - batch.seqs().first), 16, 0);
  return fmt::format(
      "DELETE FROM records WHERE seq = {0}; INSERT INTO redactions VALUES ({0}, x'{1}', {2}, '{3}', x'{4}');"
      "UPDATE seals SET seed = NULL, salts = x'{5}' WHERE number = {6}",
      order.seq, to_hex(order.leaf), order.ordered_at, order.reason, to_hex(order.signature), to_hex(salts),
      batch.row.seal.number);
}

}  // namespace

TEST_CASE("a redaction is listed, and everything else still checks") {
  const Officer officer;
  SampleLog log({.policy = {.officer = officer.key}, .layout = GENERATE(Layout::kRows, Layout::kPacked)});
  const Proof earlier =
      UntrustedStore(log.folder.store()).read([](StoreQueries& store) { return Proof::of(store, 16); });
  const std::array orders{officer.order(log, 15), officer.order(log, 18), officer.order(log, 14)};
  for (const Redaction& order : orders) CHECK(carry_out(log, order));
  CHECK_FALSE(carry_out(log, orders[0]));

  log.start();
  const Checked checked = log.check();
  CHECK(checked.outcome() == "intact");
  CHECK(checked.report.redacted == 3);
  CHECK(checked.report.redactions.at(1).encode() == orders[0].encode());
  CHECK(checked.entries.at(15).text.empty());
  CHECK(checked.entries.at(16).text == "message 14");
  UntrustedStore untrusted(log.folder.store());
  CHECK(untrusted.read([](StoreQueries& store) { return Proof::of(store, 16); }).encode() ==
        earlier.encode());
  CHECK_THROWS_WITH(untrusted.read([](StoreQueries& store) { return Proof::of(store, 15); }),
                    "record 15 was redacted");
}

TEST_CASE("only the pinned officer's order for that very message is carried out, or believed") {
  const Officer officer;
  const SampleLog log({.policy = {.officer = officer.key}});
  const Redaction genuine = officer.order(log, 6);
  REQUIRE(log.after(by_hand(log, genuine)).outcome() == "intact");

  Redaction moved = genuine;
  moved.seq = 5;
  moved.leaf = officer.order(log, 5).leaf;
  Redaction reworded = genuine;
  reworded.reason = "routine";
  const SampleLog other({.policy = {.officer = officer.key}, .seed = 2});
  for (const Redaction& order :
       {Officer(2).order(log, 6), moved, reworded, officer.order(log, 1),
        officer.order(other, 6, genuine.leaf), officer.order(log, 5, genuine.leaf)}) {
    CHECK_THROWS_AS(carry_out(log, order), Error);
    const Checked checked = log.after(by_hand(log, order));
    CHECK(checked.report.verdict() == Verdict::kTampered);
    CHECK(checked.report.redacted == 0);
  }
  CHECK(log.check().messages() == log.sent);

  const SampleLog without_officer;
  const Redaction unpinned = officer.order(without_officer, 6);
  CHECK_THROWS_WITH(carry_out(without_officer, unpinned), mentions("pins no officer"));
  CHECK(without_officer.after(by_hand(without_officer, unpinned)).outcome() == "missing 6-6");
}

TEST_CASE("a change to what stands for a redacted record is a finding") {
  const Officer officer;
  const SampleLog log({.policy = {.officer = officer.key}});
  carry_out(log, officer.order(log, 6));
  for (const char* statements :
       {"DELETE FROM redactions", "UPDATE redactions SET leaf = zeroblob(32)",
        "UPDATE redactions SET ordered_at = 5", "UPDATE redactions SET reason = CAST(reason AS BLOB)",
        "UPDATE redactions SET signature = NULL",
        "INSERT INTO redactions SELECT 7, leaf, ordered_at, reason, signature FROM redactions",
        "INSERT INTO redactions SELECT 700, leaf, ordered_at, reason, signature FROM redactions",
        "INSERT INTO redactions SELECT -7, leaf, ordered_at, reason, signature FROM redactions",
        "UPDATE seals SET salts = CAST(salts || x'00' AS BLOB) WHERE number = 5",
        "UPDATE seals SET salts = CAST(substr(salts, 1, 16) || x'01' || substr(salts, 18) AS BLOB) WHERE "
        "number = 5"}) {
    CAPTURE(statements);
    CHECK(log.after(statements).report.verdict() == Verdict::kTampered);
  }
}

TEST_CASE("a check that a redaction overtakes accuses nobody") {
  const Officer officer;
  SampleLog log({.policy = {.officer = officer.key}, .layout = GENERATE(Layout::kRows, Layout::kPacked)});
  const Redaction order = officer.order(log, 15);
  log.start();
  const Report report = verify(log.request(), log.registry, [&](const Entry& entry) {
    if (entry.seq == 3) redact(log.sealer->store(), order, log.sealer->signer().public_key());
  });
  CHECK(report.verdict() == Verdict::kIntact);
  CHECK(report.redacted == 1);
}

TEST_CASE("an old copy in the slack of the record's page is cleared too") {
  const Officer officer;
  const SampleLog log({.policy = {.officer = officer.key}});
  const std::string text = "message 13";
  std::string file = file_content(log.folder.store());
  const std::size_t page = file.find(text) / 8192 * 8192;
  REQUIRE(file.substr(page + 1000, text.size()) == std::string(text.size(), '\0'));
  set_file_content(log.folder.store(), file.replace(page + 1000, text.size(), text));

  carry_out(log, officer.order(log, 15));
  CHECK(file_content(log.folder.store()).find(text) == std::string::npos);
  CHECK(log.check().outcome() == "intact");
}

// Removing many neighbours makes SQLite move rows between pages.
TEST_CASE("neither a redacted text nor its batch's seed is left in any file") {
  const Officer officer;
  TestLog log({.policy = {.officer = officer.key}});
  log.start();
  std::mt19937 random(1);
  std::vector<std::string> texts;
  while (texts.size() < 240)
    texts.push_back(fmt::format("<secret {}>{}", texts.size(), std::string(random() % 700, '.')));
  for (auto batch = texts.begin(); batch != texts.end(); batch += 4) log.send({batch, batch + 4});
  log.stop();

  std::vector<std::size_t> turns(texts.size());
  std::iota(turns.begin(), turns.end(), 0);
  std::ranges::shuffle(turns, random);
  for (const std::size_t index : turns) {
    const auto seq = static_cast<std::int64_t>(index) + 2;
    const auto seed = UntrustedStore(log.folder.store()).read([&](StoreQueries& store) {
      return store.seal(*store.seal_reaching(seq))->attachments.seed;
    });
    carry_out(log, officer.order(log, seq));
    const std::string file = file_content(log.folder.store());
    REQUIRE(file.find(fmt::format("<secret {}>", index)) == std::string::npos);
    if (seed) REQUIRE(file.find(text_of(*seed)) == std::string::npos);
  }
  CHECK(log.check().outcome() == "intact");
}

}  // namespace ratchetlog::test
