#include "schema/base/codecs.hpp"
#include "schema/log/format/block.hpp"
#include "schema/store/untrusted_store.hpp"
#include "tests/rig/sample_log.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {

TEST_CASE("a packed log holds what one in rows does, and survives a crash") {
  SampleLog packed({.layout = Layout::kPacked});
  CHECK(packed.check().entries == SampleLog().check().entries);

  packed.start();
  packed.send_numbered(5);
  packed.crash();
  packed.start();
  packed.send_numbered(2);
  CHECK(packed.check().outcome() == "intact");
  CHECK(packed.check().messages(Trust::kTrusted) == packed.sent);
}

TEST_CASE("damage to a packed store is placed to its batch") {
  const SampleLog log({.layout = Layout::kPacked});
  const std::string forged = to_hex(pack_blocks(std::vector(3, Record{.raw = "forged"})).at(0).bytes);
  const std::map<std::string, std::string> cases{
      {"UPDATE blocks SET content = x'" + forged + "' WHERE first_seq = 5", "altered 5-7"},
      {"UPDATE blocks SET content = CAST(content || x'00' AS BLOB) WHERE first_seq = 5", "altered 5-7"},
      {"UPDATE blocks SET content = substr(content, 1, length(content) - 1) WHERE first_seq = 5",
       "altered 5-7"},
      {"UPDATE blocks SET content = CAST(content AS TEXT) WHERE first_seq = 5", "altered 5-7"},
      {"UPDATE blocks SET count = 4 WHERE first_seq = 5", "altered 5-7"},
      {"UPDATE seals SET seed = randomblob(32) WHERE first_seq = 5", "altered 5-7"},
      {"DELETE FROM blocks WHERE first_seq = 5", "missing 5-7"},
      {"INSERT INTO blocks VALUES (6, 3, x'" + forged + "')", "altered 6-7"},
      {"INSERT INTO blocks VALUES (20, 3, x'" + forged + "')", "inserted 20-22"},
      {"INSERT INTO blocks VALUES (-9, 3, x'" + forged + "')", "schema"},
      {"INSERT INTO blocks VALUES (9223372036854775807, 3, x'" + forged + "')", "schema"},
      {"UPDATE seals SET leaves = zeroblob(96) WHERE first_seq = 5", "bad-seal 5-7"},
      {"CREATE VIEW entries AS SELECT 'forged' AS message", "schema"},
  };
  for (const auto& each : cases) {
    CAPTURE(each.first);
    const Checked checked = log.after(each.first);
    CHECK(checked.outcome() == each.second);
    CHECK(checked.report.tally(Trust::kTrusted).count >= 17);
    CHECK(std::ranges::count(checked.messages(Trust::kTrusted), "") == 0);
  }
}

TEST_CASE("blocks of just over half a page do not leave the other half empty") {
  TestLog log({.layout = Layout::kPacked});
  log.start();
  for (int batch = 0; batch < 24; ++batch) {
    std::vector<std::string> texts(125);
    for (std::string& text : texts) text = to_hex(log.host.random_digest());
    log.send(texts);
  }
  log.stop();
  const std::int64_t used = log.number("SELECT sum(length(content)) FROM blocks");
  REQUIRE(used / 24 > sql::kPageSize / 2);
  REQUIRE(used / 24 < sql::kPageSize * 2 / 3);
  // Without the cutting, the blocks alone would take 24 pages. The other tables take 10.
  CHECK(log.number("PRAGMA page_count") <= 10 + used * 8 / 7 / sql::kPageSize + 2);
  CHECK(log.check().messages(Trust::kTrusted) == log.sent);
}

TEST_CASE("records are read from the middle of a block") {
  const SampleLog log({.layout = Layout::kPacked});
  UntrustedStore untrusted(log.folder.store());
  std::vector<std::int64_t> seqs;
  for (std::optional<RowSpan> rest = RowSpan{6, 15}; rest;) {
    const auto page = untrusted.read([&](StoreQueries& store) { return store.records(*rest); });
    for (const RecordRow& row : page.rows) seqs.push_back(row.seq);
    rest = page.rest;
  }
  CHECK(seqs == std::vector<std::int64_t>{6, 7, 8, 9, 10, 11, 12, 13, 14, 15});
}

}  // namespace ratchetlog::test
