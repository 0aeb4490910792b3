// Files doctored to mislead, crash or stall whoever reads them.
#include "tests/rig/sample_log.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

constexpr std::size_t kStorePageSize = 8192;

// A log whose records fill many pages under one interior page.
struct LargeLog : TestLog {
  LargeLog() {
    start();
    for (int batch = 0; batch < 10; ++batch) send_numbered(200);
    stop();
    root = static_cast<std::size_t>(number("SELECT rootpage FROM sqlite_schema WHERE name = 'records'") - 1) *
           kStorePageSize;
  }

  // An interior page lists its cells from byte 12. A cell is a child's page number and the child's last row
  // id.
  std::size_t cell(const std::string& file, std::size_t index) const {
    return root + ByteReader(bytes_of(file).subspan(root + 12 + 2 * index)).integer<std::uint16_t>();
  }

  Checked after(const std::function<void(std::string& file)>& doctor) const {
    Image files = image();
    doctor(files.at("log.db"));
    return TestLog(*this, files).check();
  }

  std::size_t root;
};

}  // namespace

TEST_CASE("a doctored schema is a finding, and nothing in it runs") {
  const SampleLog log;
  const std::string endless =
      "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n";
  for (const std::string& statements : std::initializer_list<std::string>{
           "DROP VIEW entries",
           "DROP VIEW entries; CREATE VIEW entries AS SELECT * FROM records WHERE seq != 6",
           "CREATE TABLE notes (text)",
           "CREATE INDEX by_peer ON records (peer)",
           "CREATE TRIGGER hide AFTER INSERT ON records BEGIN DELETE FROM records; END",
           "CREATE VIEW slow AS " + endless,
           "PRAGMA application_id = 1",
           "PRAGMA user_version = 0",
       }) {
    CAPTURE(statements);
    const Checked checked = log.after(statements);
    CHECK(checked.outcome() == "schema");
    CHECK(checked.messages(Trust::kTrusted) == log.sent);
  }

  for (const std::string& statements : std::initializer_list<std::string>{
           "DROP TABLE seals",
           "DROP TABLE records; CREATE VIEW records AS " + endless,
           "ALTER TABLE records ADD COLUMN huge AS (zeroblob(1000000000))",
           "PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = replace(sql, 'raw BLOB', 'raw TEXT')",
           "PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = 'CREATE nonsense' WHERE name = "
           "'tail'",
           "DROP TABLE records; DROP TABLE seals; DROP TABLE tail; DROP TABLE keys; DROP TABLE key_paths",
       }) {
    CAPTURE(statements);
    const Checked checked = log.after(statements);
    CHECK(checked.has(Fault::kSchema));
    CHECK(checked.entries.empty());
  }
}

TEST_CASE("SQLite's own housekeeping is no tampering") {
  const SampleLog log;
  CHECK(log.after("ANALYZE; VACUUM; PRAGMA journal_mode = DELETE").outcome() == "intact");
}

TEST_CASE("absurd values are findings") {
  const SampleLog log;
  CHECK(log.after("UPDATE seals SET count = 4611686018427387904 WHERE number = 5").outcome() ==
        "bad-seal 5-7");
  CHECK(log.after("UPDATE seals SET period = 9223372036854775807, first_seq = -9223372036854775808 WHERE "
                  "number = 5")
            .outcome() == "bad-seal 5-7");
  CHECK(log.after("UPDATE records SET message_start = 1 << 40, host_at = -1 WHERE seq = 6").outcome() ==
        "altered 6-6");
  CHECK(log.after("UPDATE key_paths SET parent = period, keep = 1 << 40 WHERE period = 4")
            .has(Fault::kBadSeal));
  CHECK(log.after("INSERT INTO seals (number) VALUES (-9223372036854775808), (9223372036854775807)")
            .has(Fault::kBadSeal));
  CHECK(log.after("PRAGMA writable_schema = ON; UPDATE sqlite_schema SET rootpage = 1 WHERE name = 'records'")
            .has(Fault::kSchema));
}

TEST_CASE("a value too large to load spoils only its own row") {
  const SampleLog log;
  const TestLog copy(log, log.image());
  Database database(copy.folder.store(), SQLITE_OPEN_READWRITE, nullptr);
  sqlite3_limit(database.get(), SQLITE_LIMIT_LENGTH, 1 << 30);
  database.execute(
      "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY; UPDATE records SET raw = zeroblob(34000000) "
      "WHERE seq = 6");
  const Checked checked = copy.check();
  CHECK(checked.has(Fault::kAltered));
  CHECK(checked.report.findings.list().back().records == RowSpan::only(6));
  CHECK(checked.report.tally(Trust::kTrusted).count == 19);
}

TEST_CASE("a ruined page costs only its own records") {
  const LargeLog log;
  const Checked checked = log.after([&](std::string& file) {
    const auto child = ByteReader(bytes_of(file).subspan(log.cell(file, 3))).integer<std::uint32_t>();
    file.replace((child - 1) * kStorePageSize, kStorePageSize, kStorePageSize, '\xff');
  });
  CHECK(checked.has(Fault::kSchema));
  CHECK(checked.has(Fault::kAltered));
  CHECK(checked.messages(Trust::kTrusted).size() > 1880);
  CHECK(checked.messages(Trust::kTrusted).back() == log.sent.back());
}

TEST_CASE("a b-tree that misleads lookups, but not a scan, is a finding") {
  const LargeLog log;
  const Checked checked = log.after([&](std::string& file) { file[log.cell(file, 0) + 4] -= 5; });
  CHECK(checked.outcome() == "schema");
}

TEST_CASE("a b-tree that loops ends in a finding") {
  const LargeLog log;
  const auto point_at = GENERATE(std::size_t{0}, std::size_t{1});
  const Checked checked = log.after([&](std::string& file) {
    const Buffer itself =
        ByteWriter().integer(static_cast<std::uint32_t>(log.root / kStorePageSize + 1)).take();
    const std::string target =
        point_at == 0 ? std::string(text_of(itself)) : file.substr(log.cell(file, 0), 4);
    for (std::size_t index = 1; index < 10; ++index) file.replace(log.cell(file, index), 4, target);
  });
  CHECK(checked.has(Fault::kSchema));
}

TEST_CASE("a file cut short or emptied is a finding, and one that never was a store is an error") {
  const LargeLog log;
  for (const std::size_t size : {std::size_t{0}, std::size_t{100}, 5 * kStorePageSize + 1}) {
    CHECK(log.after([&](std::string& file) { file.resize(size); }).has(Fault::kSchema));
  }
  CHECK_THROWS_WITH(log.after([](std::string& file) { file = "Mar  4 10:15:02 text\n"; }),
                    mentions("log.db: not a ratchetlog store"));
  CHECK_THROWS_WITH(SampleLog().after("PRAGMA user_version = 2; CREATE TABLE blocks (x)"),
                    mentions("newer than this version"));
}

TEST_CASE("findings beyond the limit widen a range instead of taking memory") {
  Findings findings;
  for (std::int64_t seq = 0; seq < 30'000; seq += 2)
    findings.add({Fault::kAltered, "why", RowSpan::only(seq)});
  findings.add({Fault::kTruncated, "why"});
  REQUIRE(findings.list().size() == Findings::kMaxListed + 2);
  CHECK(findings.list()[Findings::kMaxListed].records == RowSpan{20'000, 29'998});
}

}  // namespace ratchetlog::test
