#include "schema/base/calendar.hpp"
#include "schema/store/newest_checkpoint.hpp"
#include "tests/rig/test_log.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

struct RunningLog : TestLog {
  RunningLog() { start(); }
  std::int64_t period() const { return sealer->signer().period(); }

  void set_pace(const Pace& changed) { pacer->set_pace(pace = changed); }
};

}  // namespace

TEST_CASE_METHOD(RunningLog, "an idle period ends before its announced deadline") {
  for (std::int64_t expected = 2; expected < 6; ++expected) {
    REQUIRE(period() == expected);
    const Micros deadline = check().report.extent->next_due.value();
    wait(deadline - kSecond - host.wall());
    CHECK(period() == expected);
    wait(kSecond - 1);
  }
  CHECK(pacer->missed_deadlines() == 0);
}

TEST_CASE_METHOD(RunningLog, "a period holds no more records than the threshold, however large the batch") {
  set_pace({.threshold = 10});
  send_numbered(35);
  stop();
  CHECK(number("SELECT max(records) FROM (SELECT sum(count) AS records FROM seals GROUP BY period)") == 10);
  CHECK(check().messages() == sent);
}

TEST_CASE("batches that were hashed ahead are sealed aright, even if their place has changed since") {
  TestLog log({.layout = GENERATE(Layout::kRows, Layout::kPacked)});
  log.start();
  std::array<Batch, 3> batches;
  for (Batch& batch : batches) {
    while (batch.records.size() < 600) {
      log.sent.push_back(fmt::format("message {}", log.sent.size()));
      batch.records.push_back(full_record(log.sent.back(), log.host.wall(), batch.arena));
    }
  }
  log.pacer->look_ahead(std::array{&batches[0], &batches[1], &batches[2]});
  REQUIRE((batches[1].prepared.valid() && batches[2].prepared.valid()));

  SECTION("as expected") {}
  SECTION("after an event") { log.sealer->note({"test", "in between"}); }
  SECTION("split") { log.pacer->set_pace({.threshold = 1000}); }
  for (Batch& batch : batches) {
    while (batch.unsealed() > 0) {
      log.pacer->do_what_is_due();
      log.pacer->seal_some(batch);
    }
  }
  const Checked checked = log.check();
  CHECK(checked.outcome() == "intact");
  CHECK(checked.messages() == log.sent);
}

TEST_CASE_METHOD(RunningLog, "a row that is planted ahead of a running log displaces no record") {
  Database(folder.store(), SQLITE_OPEN_READWRITE, host.sqlite_vfs())
      .execute("INSERT INTO records (seq, raw) VALUES (5000, x'00')");
  send_numbered(200);
  stop();
  CHECK(check().outcome() == "inserted 5000-5000");
}

TEST_CASE_METHOD(RunningLog, "an urgent message ends its period at once, but at most once a second") {
  send({"Accepted publickey"}, true);
  CHECK(period() == 3);
  send({"Accepted publickey"}, true);
  wait(kSecond - 1);
  CHECK(period() == 3);
  wait(1);
  CHECK(period() == 4);
  wait(10 * kSecond);
  CHECK(period() == 4);
}

TEST_CASE_METHOD(RunningLog, "a suspended host closes one period on waking, and says that it was late") {
  host.pass(kDay);
  send({"after waking"});
  const Checked checked = check();
  CHECK(period() == 3);
  CHECK(checked.entries.back().period == 3);
  CHECK(checked.events("deadline-missed") ==
        std::vector<std::string>{"the key of period 2 outlived its deadline by 1439min"});
  CHECK(checked.events("clock-stepped").empty());
}

TEST_CASE_METHOD(RunningLog,
                 "a clock step either way is an event and brings a new deadline, but moves no timer") {
  const Micros step = GENERATE(1, -1) * kHour;
  send_numbered(1);
  host.set_wall(host.wall() + step);
  send_numbered(1);
  const Checked checked = check();
  CHECK(checked.outcome() == "intact");
  CHECK(checked.events("clock-stepped") == std::vector<std::string>{step > 0
                                                                        ? "the clock stepped forward by 1h"
                                                                        : "the clock stepped back by 1h"});
  CHECK(checked.report.extent->next_due == host.wall() + kMinute);
  wait(59 * kSecond);
  CHECK(period() == 3);
  wait(kSecond);
  CHECK(period() == 4);
}

TEST_CASE_METHOD(RunningLog,
                 "a trip to 2099 and back is no tampering, and an accepted seal restores trust after it") {
  send({"before"});
  wait(kMinute);
  const Micros today = host.wall();
  host.set_wall(*to_instant({2099, 1, 1}));
  send({"during"});
  wait(kMinute);
  host.set_wall(today + kMinute);
  wait(kSecond);
  const Seal known_good = newest_checkpoint(folder.store()).seal;
  send({"after"});
  wait(3 * kMinute);
  stop();

  CHECK(check().outcome() == "intact");
  Request asked = request();
  asked.break_in.time = host.wall();
  CHECK(check(asked).messages(Trust::kTrusted) == std::vector<std::string>{"before"});
  asked.accepted = {known_good.hash()};
  CHECK(check(asked).messages(Trust::kTrusted) == std::vector<std::string>{"before", "after"});
}

TEST_CASE_METHOD(RunningLog, "a clock set back while the daemon was down is an event") {
  stop();
  host.set_wall(host.wall() - kDay);
  start();
  CHECK(check().outcome() == "intact");
  CHECK(check().events("clock-stepped").size() == 1);
}

TEST_CASE_METHOD(RunningLog, "messages wait for a nearly full disk, but periods still close") {
  host.disk_space.free = 100 << 10;
  CHECK_THROWS_WITH(send_numbered(1), mentions("the disk is nearly full"));
  wait(2 * kMinute);
  CHECK(period() == 4);
  host.disk_space.free = 1 << 30;
  send_numbered(1);
  CHECK(check().messages() == sent);
}

TEST_CASE_METHOD(RunningLog, "intake stops short of store.max_size, and nothing is deleted") {
  constexpr std::uint64_t kLimit = 400 << 10;
  set_pace({.max_size = kLimit});
  CHECK_THROWS_WITH(send_numbered(5000), mentions("store.max_size"));
  const std::uint64_t size =
      std::filesystem::file_size(folder.store()) + std::filesystem::file_size(folder.wal());
  CHECK(size <= kLimit);
  CHECK(size > kLimit / 2);
  CHECK(check().messages() == sent);
}

TEST_CASE_METHOD(RunningLog,
                 "a bookmark is stored with its own record, and outlives idle periods and crashes") {
  set_pace({.threshold = 2});
  Batch batch{.bookmarks = {{1, "journal", "second"}, {2, "journal", "third"}}};
  for (int count = 0; count < 3; ++count)
    batch.records.push_back(full_record("entry", host.wall(), batch.arena));
  pacer->seal_some(batch);
  REQUIRE(batch.unsealed() == 1);
  wait(GENERATE(0, 300) * kMinute);
  crash();
  start();
  CHECK(sealer->head().bookmarks == Bookmarks{{"journal", "second"}});
  CHECK(check().outcome() == "intact");
}

TEST_CASE("an idle day takes under a megabyte") {
  RunningLog log;
  log.wait(kDay);
  log.stop();
  CHECK(std::filesystem::file_size(log.folder.store()) < 1'000'000);
  CHECK(log.check().report.periods > 1440);
}

}  // namespace ratchetlog::test
