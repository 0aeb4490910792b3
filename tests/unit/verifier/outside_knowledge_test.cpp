// Checkpoints, times, slices and several stores at once.
#include "schema/store/newest_checkpoint.hpp"
#include "tests/rig/sample_log.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

// What an export of these seals holds: no proof of the end.
struct Slice : TestLog {
  Slice(const TestLog& whole, int first, int last) : TestLog(whole, whole.image()) {
    sql(
        fmt::format("DELETE FROM seals WHERE number NOT BETWEEN {} AND {}; DELETE FROM tail;"
                    "DELETE FROM records WHERE seq < (SELECT min(first_seq) FROM seals) OR seq >= (SELECT "
                    "max(first_seq + count) FROM seals)",
                    first, last));
    Database database(folder.store(), SQLITE_OPEN_READWRITE, nullptr);
    std::map<std::int64_t, Buffer> paths;
    KeyPathReader reader(database);
    for (Statement select(database, "SELECT period FROM seals"); select.step();) {
      const std::int64_t period = Row(select).integer();
      paths[period] = reader.read(period).value();
    }
    database.execute("PRAGMA synchronous = OFF; DELETE FROM key_paths");
    KeyPathWriter writer;
    for (const auto& [period, path] : paths) writer.write(database, period, path);
  }
};

}  // namespace

TEST_CASE("a complete old copy passes by itself, but not against a checkpoint or a time") {
  SampleLog log;
  const TestLog old(log, log.image());
  const Checkpoint early = Checkpoint::parse(newest_checkpoint(log.folder.store()).text());
  log.wait(kHour);
  log.start();
  if (GENERATE(false, true)) log.rekey("isum(ed25519,3)");
  log.send_numbered(4);
  log.stop();
  const Checkpoint late = newest_checkpoint(log.folder.store());

  CHECK(old.check().outcome() == "intact");
  Request asked = old.request();
  asked.checkpoints = {late, early};
  CHECK(old.check(asked).outcome() == fmt::format("rollback 20-{}", late.seal.end_seq() - 1));
  asked.checkpoints.clear();
  asked.not_before = log.host.wall();
  CHECK(old.check(asked).outcome() == "rollback");

  asked.stores = {log.folder.store()};
  asked.checkpoints = {late, early};
  CHECK(log.check(asked).outcome() == "intact");
}

TEST_CASE("a damaged or foreign checkpoint is an error, not an accusation") {
  const SampleLog log;
  Request asked = log.request();
  asked.checkpoints = {newest_checkpoint(log.folder.store())};
  asked.checkpoints[0].seal.number += 5;
  CHECK_THROWS_WITH(log.check(asked), mentions("its signature does not match"));
  asked.checkpoints = {newest_checkpoint(SampleLog({.seed = 2}).folder.store())};
  CHECK_THROWS_WITH(log.check(asked), mentions("is of another log"));
}

TEST_CASE("two copies that went separate ways are a fork") {
  SampleLog log;
  TestLog twin(log, log.image());
  for (TestLog* each : {static_cast<TestLog*>(&log), &twin}) {
    each->start();
    each->send({each == &twin ? "one way" : "another way"});
    each->stop();
  }
  Request asked = log.request();
  asked.checkpoints = {newest_checkpoint(twin.folder.store())};
  CHECK(log.check(asked).outcome() == "fork");
  asked.checkpoints.clear();
  asked.stores.push_back(twin.folder.store());
  CHECK(log.check(asked).has(Fault::kFork));
}

TEST_CASE("a slice passes only as partial, which never excuses a hole") {
  const SampleLog log;
  const Slice slice(log, 5, 10);
  CHECK(slice.check().outcome() == "missing 0-4, period-gap, truncated");

  Request asked = slice.request();
  asked.partial = true;
  const Checked checked = slice.check(asked);
  CHECK(checked.outcome() == "intact");
  CHECK_FALSE(checked.report.complete());
  CHECK(checked.report.records() == 14);

  asked.break_in.period = 4;
  CHECK(slice.check(asked).report.tally(Trust::kPostCompromise).seqs == RowSpan{14, 18});
  asked.break_in = {.time = log.host.wall() + kDay};
  CHECK(slice.check(asked).messages(Trust::kTrusted).empty());

  asked.break_in = {};
  slice.sql("DELETE FROM seals WHERE number = 7; DELETE FROM records WHERE seq BETWEEN 8 AND 10");
  CHECK(slice.check(asked).outcome() == "missing 8-10");
  slice.sql("DELETE FROM seals; DELETE FROM records");
  CHECK(slice.check(asked).outcome() == "missing");
}

TEST_CASE("stores verify together in any order, overlapping or not") {
  const SampleLog log;
  const Slice front(log, 0, 7);
  const Slice back(log, 5, 12);
  const auto exported = [](const Slice& slice) {
    slice.sql("DELETE FROM tail");
    std::filesystem::copy_file(slice.folder.store(), slice.scratch / "slice.db",
                               std::filesystem::copy_options::overwrite_existing);
    return slice.scratch / "slice.db";
  };
  Request asked = log.request();
  asked.stores = {exported(back), log.folder.store(), exported(front)};
  CHECK(log.check(asked).entries == log.check().entries);
  CHECK(log.check(asked).outcome() == "intact");

  front.sql("UPDATE records SET priority = 1 WHERE seq = 9");
  asked.stores.back() = exported(front);
  REQUIRE(log.check(asked).outcome() == "altered 9-9");
  CHECK(log.check(asked).report.findings.list()[0].store == asked.stores.back());

  const Slice start(log, 0, 3);
  asked.stores = {back.folder.store(), start.folder.store()};
  asked.partial = true;
  CHECK(log.check(asked).outcome() == "missing 2-4");
}

TEST_CASE("another store does not excuse one that has a hole or was emptied") {
  const SampleLog log;
  const TestLog doctored(log, log.image());
  Request asked = log.request();
  asked.stores.push_back(doctored.folder.store());
  doctored.sql("DELETE FROM seals WHERE number = 5; DELETE FROM records WHERE seq BETWEEN 5 AND 7");
  CHECK(log.check(asked).outcome() == "missing 5-7");
  doctored.sql("DELETE FROM seals; DELETE FROM records; DELETE FROM keys; DELETE FROM key_paths");
  CHECK(log.check(asked).outcome() == "missing");
}

TEST_CASE("a break-in leaves a log exposed even with no entry to flag, as its open period may be erased") {
  const SampleLog log;
  const Checked checked = log.check_after_break_in(log.host.wall() + kDay);
  CHECK(checked.outcome() == "exposed");
  CHECK(checked.messages(Trust::kTrusted) == log.sent);
  CHECK_THAT(checked.report.notes.back(),
             mentions("The last stop before the break-in was announced at 2026-03-04 08:02:00 UTC"));
}

TEST_CASE("a break-in that is dated in the future is pointed out") {
  const SampleLog log;
  CHECK_THAT(log.check_after_break_in(log.host.wall() + kHour).report.notes.at(0), mentions("in the future"));
  CHECK_THAT(log.check_after_break_in(log.host.wall()).report.notes.at(0), !mentions("in the future"));
}

}  // namespace ratchetlog::test
