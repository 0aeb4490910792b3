// However many threads check a log, and whichever way they take through a batch, the outcome is the same.
#include <atomic>

#include "schema/store/untrusted_store.hpp"
#include "tests/rig/thief.hpp"
#include "tests/unit/test.hpp"
#include "verifier/output/summary.hpp"
#include "verifier/rules/intact_batch.hpp"

namespace ratchetlog::test {
namespace {

// Long enough for threads to start: 200 batches of five messages, under two keys.
struct LongLog : TestLog {
  explicit LongLog(Layout layout) : TestLog({.layout = layout}) {
    start();
    for (int batch = 0; batch < 200; ++batch) {
      if (batch == 120) rekey("mmm(ed25519)");
      send_numbered(5);
      wait(10 * kSecond);
    }
    stop();
  }
};

// Returns the outcome.
std::string same_with_any_jobs(const TestLog& log, Request request) {
  const Checked alone = log.check(request);
  for (const std::size_t jobs : {2U, 7U}) {
    CAPTURE(jobs);
    request.jobs = jobs;
    const Checked together = log.check(request);
    CHECK(summary_as_json(together.report) == summary_as_json(alone.report));
    CHECK((together.entries == alone.entries));
    CHECK(summary_as_json(verify(request, log.registry)) == summary_as_json(alone.report));
  }
  return alone.outcome();
}

std::size_t count_intact(UntrustedStore& untrusted, std::size_t memory) {
  return untrusted.read([&](StoreQueries& store) {
    const RecordSelection selection{.wants_entries = true};
    return static_cast<std::size_t>(std::ranges::count_if(store.seals({}).rows, [&](const SealRow& row) {
      MemoryBudget allowance{memory};
      return row.seal.kind == SealKind::kMessages && read_if_intact(store, row, selection, allowance);
    }));
  });
}

}  // namespace

TEST_CASE("an honest log gives one outcome, whatever is asked and however many threads check it") {
  const LongLog log(GENERATE(Layout::kRows, Layout::kPacked));
  Request asked = log.request();
  CHECK(same_with_any_jobs(log, asked) == "intact");
  CHECK(log.check().messages() == log.sent);

  asked.stores.push_back(log.folder.store());
  CHECK(same_with_any_jobs(log, asked) == "intact");

  asked = log.request();
  asked.scope.seqs = {203, 801};
  CHECK(same_with_any_jobs(log, asked) == "intact");
  CHECK(log.check(asked).report.records() == 599);

  asked = log.request();
  asked.break_in.time = TestHost::kFirstMorning + 10 * kMinute + 25 * kSecond;
  CHECK(same_with_any_jobs(log, asked) == "exposed");
}

TEST_CASE("a tampered log gives one outcome, however many threads check it") {
  const Layout layout = GENERATE(Layout::kRows, Layout::kPacked);
  const LongLog log(layout);
  std::vector<std::string> changes{
      "UPDATE seals SET signature = zeroblob(64) WHERE number % 50 = 49",
      "DELETE FROM seals WHERE number BETWEEN 90 AND 100",
      "UPDATE seals SET first_seq = 1 << 50 WHERE number = 20",
      "UPDATE seals SET leaves = zeroblob(160) WHERE count = 5 AND number > 200",
      "UPDATE seals SET salts = zeroblob(80) WHERE count = 5 AND number > 200",
      "INSERT INTO redactions VALUES (700, zeroblob(32), 1, 'why', zeroblob(64))",
      "DELETE FROM keys WHERE first_period > 0"};
  if (layout == Layout::kRows) {
    changes.insert(changes.end(), {"UPDATE records SET priority = 0 WHERE seq % 300 = 299",
                                   "UPDATE records SET priority = 'high' WHERE seq = 700",
                                   "UPDATE records SET seq = 5000 WHERE seq = 700"});
  } else {
    changes.insert(changes.end(),
                   {"DELETE FROM blocks WHERE first_seq BETWEEN 600 AND 620",
                    "UPDATE blocks SET count = 4 WHERE first_seq > 900",
                    "INSERT INTO blocks SELECT first_seq + 4, count, content FROM blocks WHERE count = 5"});
  }
  for (const std::string& statements : changes) {
    CAPTURE(statements);
    const TestLog copy(log, log.image());
    copy.sql(statements);
    CHECK(same_with_any_jobs(copy, copy.request()) != "intact");
  }
}

TEST_CASE("damage that only the check of a file's structure sees is the first finding, on any thread") {
  TestLog log;
  log.start();
  log.send(std::vector<std::string>(40, std::string(50'000, 'x')));
  log.stop();
  log.sql(
      "PRAGMA writable_schema = ON; UPDATE sqlite_schema SET rootpage = (SELECT rootpage FROM sqlite_schema "
      "WHERE name = 'redactions') WHERE name = 'attestations'");
  CHECK(same_with_any_jobs(log, log.request()) == "schema");
  log.sql("UPDATE records SET priority = 0 WHERE seq = 0");
  CHECK(same_with_any_jobs(log, log.request()) == "schema, altered 0-0");
}

TEST_CASE("a page that SQLite refuses only the first time gives one outcome, whichever thread meets it") {
  const LongLog log(Layout::kRows);
  Image files = log.image();
  std::string& file = files.at("log.db");
  const auto page_size = static_cast<std::size_t>(log.number("PRAGMA page_size"));
  // Its second cell now lies among the page's pointers.
  file.replace(file.find("message 500") / page_size * page_size + 10, 2, {0, 12});
  const TestLog copy(log, files);
  Request asked = copy.request();
  asked.scope.seqs = {300, 700};
  CHECK_THAT(same_with_any_jobs(copy, asked), mentions("altered"));
}

TEST_CASE("a break-in in the middle of a batch divides its tally") {
  TestLog log;
  log.start();
  Batch batch;
  for (int second = 0; second < 5; ++second)
    batch.records.push_back(full_record("text", log.host.wall() + second * kSecond, batch.arena));
  const Micros break_in = log.host.wall() + 2 * kSecond;
  log.wait(5 * kSecond);
  log.pacer->seal_some(batch);
  const Checked checked = log.check_after_break_in(break_in);
  CHECK(checked.messages(Trust::kPostCompromise).size() == 3);
  CHECK(checked.report.tally(Trust::kPostCompromise).count == 3);
  CHECK(checked.report.tally(Trust::kPostCompromise).earliest == break_in);
}

TEST_CASE("a sieve runs on other threads, and keeps entries from the sink but not from the tally") {
  const LongLog log(GENERATE(Layout::kRows, Layout::kPacked));
  Request asked = log.request();
  asked.jobs = 2;
  const std::thread::id own = std::this_thread::get_id();
  std::atomic<bool> ran_elsewhere = false;
  std::vector<std::string> heard;
  Verification verification(asked, log.registry);
  const auto hear = [&](const Entry& entry) {
    heard.emplace_back(entry.record.text(entry.record.message));
    if (heard.back() == "message 299") ran_elsewhere.wait(false);
  };
  verification.check({}, hear, {}, [&](const Record& record) {
    if (std::this_thread::get_id() != own && !ran_elsewhere.exchange(true)) ran_elsewhere.notify_all();
    return record.text(record.message).ends_with("99");
  });
  CHECK(std::ranges::count_if(heard, [](const std::string& text) { return text.ends_with("99"); }) == 10);
  CHECK(heard.size() < log.sent.size() / 2);
  CHECK(verification.report().records() == log.check().report.records());
}

TEST_CASE("a batch that outgrows its memory budget is left to the walk, which misses nothing") {
  TestLog log({.layout = GENERATE(Layout::kRows, Layout::kPacked)});
  log.start();
  log.send_numbered(3);
  log.send(std::vector<std::string>(20, std::string(50'000, 'x')));
  log.stop();
  UntrustedStore untrusted(log.folder.store());
  CHECK(count_intact(untrusted, 4 << 20) == 2);
  CHECK(count_intact(untrusted, 200'000) == 1);
  CHECK(log.check().messages() == log.sent);
}

TEST_CASE("other threads read nothing once the store has been replaced, or written to without a lock") {
  TestLog log;
  log.start();
  const bool is_live = GENERATE(true, false);
  if (!is_live) log.stop();
  UntrustedStore untrusted(log.folder.store());
  const auto can_read = [&] {
    return untrusted.try_run_concurrently([](LogQueries& store) { store.newest_seal(); });
  };
  REQUIRE(can_read());

  SECTION("replaced") {
    std::filesystem::copy_file(log.folder.store(), log.scratch / "copy");
    std::filesystem::rename(log.scratch / "copy", log.folder.store());
    CHECK_FALSE(can_read());  // With the connection that was open,
    CHECK_FALSE(can_read());  // and with a new one.
  }
  SECTION("written to") {
    if (!is_live) log.start();
    log.send_numbered(1);
    CHECK(can_read() == is_live);
    untrusted.read([](StoreQueries& store) { return store.last_seq(); });
    CHECK(can_read());
  }
}

}  // namespace ratchetlog::test
