// What each store must hold, when several are checked together.
#include "schema/base/calendar.hpp"
#include "schema/store/untrusted_store.hpp"
#include "tests/unit/incident/long_log.hpp"

namespace ratchetlog::test {
namespace {

constexpr std::array kReaders{"verify", "show", "report", "fleet"};

// Three archives and a stopped store.
struct ArchivedLog : LongLog {
  explicit ArchivedLog(Layout layout) : LongLog(layout) {
    live(3);
    for (int round = 0; round < 3; ++round) {
      live(3);
      prune();
    }
    stop();
    REQUIRE(archives().size() == 3);
  }
};

}  // namespace

TEST_CASE("a snapshot does not prove the end of a store that was cut back to it") {
  LongLog log(GENERATE(Layout::kRows, Layout::kPacked));
  log.live(2);
  const Paths both{log.folder.store(), log.snapshot("last-night.db")};
  const std::int64_t last_night = log.checkpoint().seal.number;
  log.live(2);
  log.stop();
  CHECK(log.check_all(both).report.complete());
  for (const char* reader : kReaders) CHECK(log.run(reader, both).exit_code == 0);

  remove_seals(log.folder.store(), fmt::format("number > {}", last_night - GENERATE(0, 2)));
  if (GENERATE(false, true)) {
    log.sql("DELETE FROM tail");
    std::filesystem::remove(log.folder.tail());
  }
  CHECK(log.check_all(both).outcome() == "truncated");
  CHECK_FALSE(log.check_all(both).report.complete());
  for (const char* reader : kReaders) CHECK(log.run(reader, both).exit_code == 1);
  CHECK(log.run("show", both, "-n 1").exit_code == 1);
}

TEST_CASE("a search does not leap over the seal with which a store claims to end") {
  LongLog log(GENERATE(Layout::kRows, Layout::kPacked));
  log.live(2);
  const std::filesystem::path early = log.snapshot("early.db");
  log.live(6);
  Request asked = log.asking_of({log.folder.store(), early});
  asked.scope.seqs.first = log.checkpoint().seal.end_seq() - 1;
  CHECK(log.check(asked).outcome() == "intact");
  edit_store(early,
             "UPDATE seals SET sealed_at = sealed_at - 1 WHERE number = (SELECT max(number) FROM seals)");
  CHECK(log.check(asked).has(Fault::kBadSeal));
}

TEST_CASE("an archive that was trimmed is recognised") {
  ArchivedLog log(GENERATE(Layout::kRows, Layout::kPacked));
  const Paths all = log.store_and_archives();
  Request asked = log.asking_of(all);
  asked.records_since = 0;
  CHECK(log.check(asked).outcome() == "intact");
  CHECK(log.check(asked).report.complete());
  CHECK(log.check(asked).report.holes.empty());
  CHECK(log.run("show", all, "-g nothing").output.empty());

  const std::filesystem::path archive = all.at(GENERATE(1U, 2U));
  remove_seals(archive, GENERATE("number <= (SELECT min(number) FROM seals WHERE count > 0)",
                                 "number >= (SELECT max(number) FROM seals WHERE count > 0)",
                                 "number = (SELECT number FROM seals WHERE count > 0 LIMIT 1 OFFSET 1)"));
  const Checked checked = log.check_all(all);
  CHECK(checked.has(Fault::kMissing));
  CHECK(checked.report.holes.size() == 1);
  CHECK(log.run("fleet", all).exit_code == 1);
}

TEST_CASE("a trimmed archive does not pass under another name, or with a seal that excuses it") {
  ArchivedLog log(GENERATE(Layout::kRows, Layout::kPacked));
  Paths all = log.store_and_archives();
  const std::string name = all[2].filename();
  remove_seals(all[2], "number >= (SELECT max(number) - 2 FROM seals)");

  SECTION("under another name it leaves a hole, which every reader names") {
    std::filesystem::rename(all[2], log.scratch / "other.db");
    all[2] = log.scratch / "other.db";
    const Report report = log.check_all(all).report;
    REQUIRE(report.holes.size() == 1);
    CHECK(report.holes[0].archives == std::vector{name});
    CHECK_FALSE(report.complete());
    for (const char* reader : kReaders) {
      CHECK_THAT(log.run(reader, all).output, mentions(describe("record", report.holes[0].records)));
      CHECK(log.run(reader, all, "--records-since 2026-03-04T00:00:00Z").exit_code == 1);
    }
  }
  SECTION("with the live store's last seal") {
    edit_store(
        all[2],
        fmt::format(
            "ATTACH '{}' AS live; INSERT INTO seals SELECT * FROM live.seals ORDER BY number DESC LIMIT 1;"
            "INSERT OR IGNORE INTO key_paths SELECT * FROM live.key_paths",
            all[0].string()));
    CHECK(log.check_all(all).has(Fault::kInserted));
  }
}

TEST_CASE("--records-since needs every archive since then, and no older one") {
  ArchivedLog log(GENERATE(Layout::kRows, Layout::kPacked));
  Paths stores = log.store_and_archives();
  stores.erase(stores.begin() + 1);
  Request asked = log.asking_of(stores);
  const Hole hole = log.check(asked).report.holes.at(0);
  CHECK(hole.records.first == 0);
  CHECK(log.check(asked).report.complete());

  asked.records_since = hole.times.last + 1;
  CHECK(log.check(asked).outcome() == "intact");
  asked.records_since = hole.times.last - kMinute;
  CHECK(log.check(asked).outcome() == fmt::format("missing {}-{}", hole.records.last - 3, hole.records.last));
  asked.scope.times.first = log.host.wall() - kMinute;
  CHECK(log.check(asked).has(Fault::kMissing));

  Request of_one = log.asking_of({stores[1]});
  of_one.partial = true;
  of_one.records_since = hole.times.last + kMinute;
  CHECK(log.check(of_one).outcome() == "intact");
  CHECK(any_mentions(log.check(of_one).report.not_checked, "--records-since"));
  of_one.records_since = hole.times.last - kHour;
  CHECK(log.check(of_one).outcome() == fmt::format("missing 0-{}", hole.records.last));
}

TEST_CASE("show says so if its range was pruned, and only then") {
  const ArchivedLog log(GENERATE(Layout::kRows, Layout::kPacked));
  const Paths alone{log.folder.store()};
  for (const char* range :
       {"--seq 3..4", "--until 2026-03-04T09:30:00Z", "-g nothing", "-n 999 -g nothing"}) {
    const CommandResult shown = log.run("show", alone, range);
    CHECK(shown.exit_code == 0);
    CHECK_THAT(shown.output, mentions("pruned") && mentions("archive"));
  }
  CHECK(log.run("show", alone, fmt::format("--since {} -g nothing", format_instant(log.host.wall() - kHour)))
            .output.empty());
}

TEST_CASE("a checkpoint from outside a slice is compared if it adjoins, and else said not to be") {
  LongLog log(GENERATE(Layout::kRows, Layout::kPacked));
  log.live(1);
  const Checkpoint long_before = log.checkpoint();
  LongLog other(log, log.image());
  for (LongLog* each : {&log, &other}) each->live(1);
  other.stop();
  log.send_two();
  const Checkpoint just_before = log.checkpoint();
  log.live(1);
  REQUIRE(log.export_slice("slice.db", fmt::format("--seq {}..", just_before.seal.end_seq())).exit_code == 0);

  Request asked = log.asking_of({log.scratch / "slice.db"});
  asked.partial = true;
  asked.checkpoints = {just_before};
  CHECK(log.check(asked).outcome() == "intact");
  CHECK(log.check(asked).report.not_checked.empty());
  asked.checkpoints = {long_before};
  CHECK(log.check(asked).outcome() == "intact");
  CHECK(any_mentions(log.check(asked).report.not_checked, "not compared"));
  asked.checkpoints = {*UntrustedStore(other.folder.store()).read([&](StoreQueries& store) {
    return checkpoint_of(store, store.seal(just_before.seal.number));
  })};
  CHECK(log.check(asked).has(Fault::kFork));
}

TEST_CASE("the verdict does not depend on how many stores may be open") {
  ArchivedLog log(GENERATE(Layout::kRows, Layout::kPacked));
  if (GENERATE(false, true)) alter_batch(log.archives().at(0), 2);
  Request asked = log.asking_of(log.store_and_archives());
  const Checked usual = log.check(asked);
  asked.most_open_stores = 2;
  asked.jobs = 4;
  CHECK(log.check(asked).outcome() == usual.outcome());
  CHECK(log.check(asked).entries == usual.entries);
}

TEST_CASE("a snapshot does not stand in for the beginning of a store") {
  LongLog log(GENERATE(Layout::kRows, Layout::kPacked));
  log.live(1);
  log.stop();
  const Paths both{log.folder.store(), log.snapshot("snapshot.db")};
  remove_seals(log.folder.store(), "number = 0");
  CHECK(log.check_all(both).outcome() == "missing 0-0");
}

TEST_CASE("--records-since does not excuse what was lost with a store") {
  LongLog log(GENERATE(Layout::kRows, Layout::kPacked));
  log.live(2);
  log.stop();
  for (const auto& file : {log.folder.store(), log.folder.wal()}) std::filesystem::remove(file);
  log.live(1);
  Request asked = log.request();
  asked.accepted = {TestLog::hash_to_accept(log.check())};
  asked.records_since = log.host.wall() - kMinute;
  CHECK(log.check(asked).outcome() == "intact");
  asked.records_since = log.host.wall() - 2 * kHour;
  CHECK(log.check(asked).outcome() == "missing");
}

}  // namespace ratchetlog::test
