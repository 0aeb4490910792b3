#include "daemon/retention/pruner.hpp"
#include "daemon/seal/create.hpp"
#include "schema/store/newest_checkpoint.hpp"
#include "schema/store/removal.hpp"
#include "tests/rig/test_log.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

// Ten days of one period each, with two batches a day. It must keep two days, and is set to keep five.
struct AgedLog : TestLog {
  explicit AgedLog(Layout layout = Layout::kRows)
      : TestLog({.policy = {.min_retention = 2 * kDay}, .layout = layout}) {
    pace.interval = kDay;
    start();
    live(10);
  }

  void live(int days, int batch = 2) {
    for (int day = 0; day < days; ++day) {
      send_numbered(batch);
      send_numbered(batch);
      wait(kDay);
    }
  }

  PruneOutcome prune(bool by_hand = false) {
    order.by_hand = by_hand;
    return Pruner(
               folder, host, registry, [&](const auto& work) { before_step(), work(*pacer); }, [] {})
        .run(order);
  }

  std::vector<std::string> sent_from_day(std::ptrdiff_t day) const {
    return {sent.begin() + 4 * day, sent.end()};
  }

  Request with_archives() const {
    Request asked = request();
    for (const auto& file : std::filesystem::directory_iterator(*order.config.archive))
      asked.stores.push_back(file);
    std::sort(asked.stores.begin() + 1, asked.stores.end());
    return asked;
  }

  PruneOrder order{.config = {.age = 5 * kDay}};
  std::function<void()> before_step = [] {};
};

}  // namespace

TEST_CASE("pruning drops whole periods that are old enough, and the log stays complete") {
  AgedLog log(GENERATE(Layout::kRows, Layout::kPacked));
  CHECK_THAT(log.prune().done, mentions("pruned records 0 to 21"));
  const Checked checked = log.check();
  CHECK(checked.outcome() == "intact");
  CHECK(checked.report.complete());
  CHECK(checked.messages() == log.sent_from_day(5));
  CHECK(checked.report.prunes.size() == 1);
  CHECK(checked.events("pruned").size() == 1);
  CHECK(log.prune().done.empty());

  log.crash();
  log.start();
  log.live(2);
  log.prune();
  CHECK(log.check().outcome() == "intact");
  CHECK(log.check().messages() == log.sent_from_day(7));
}

TEST_CASE_METHOD(AgedLog, "the pinned minimum holds, with a margin, whatever the setting") {
  order.config.age = 0;
  prune(true);
  CHECK(check().messages() == sent_from_day(7));
  Request slow_clock = request();
  slow_clock.now -= 4 * kHour;
  CHECK(check(slow_clock).outcome() == "intact");
}

TEST_CASE_METHOD(AgedLog, "a clock that jumps years ahead prunes nothing, even after a crash") {
  std::ptrdiff_t first_day_kept = 10;
  SECTION("while it runs") {
    host.set_wall(host.wall() + 1000 * kDay);
    first_day_kept = 8;  // No time passed in that step.
  }
  SECTION("while it is down") {
    stop();
    host.set_wall(host.wall() + 1000 * kDay);
    start();
  }
  for (int round = 0; round < 3; ++round) {
    CHECK_THAT(prune().waiting, mentions("if it is right, run 'ratchetlogctl prune'"));
    live(1);
    crash();
    start();
  }
  CHECK(check().messages() == sent);

  CHECK(prune(true).waiting.empty());
  CHECK(check().messages() == sent_from_day(first_day_kept));
  live(4);
  CHECK_FALSE(prune().done.empty());
}

TEST_CASE_METHOD(AgedLog, "a closing seal dated in the future blocks pruning until a later one is accepted") {
  const Micros right = host.wall();
  host.set_wall(right + 1000 * kDay);
  pacer->do_what_is_due();
  host.set_wall(right);
  pacer->do_what_is_due();
  pacer->close_period();
  const Digest sound = newest_checkpoint(folder.store()).seal.hash();
  live(8);
  CHECK_THAT(prune(true).waiting, mentions("prune --accept"));
  CHECK(check().messages() == sent_from_day(10));

  order.accepted = sound;
  CHECK(prune(true).waiting.empty());
  CHECK(check().has(Fault::kBadPrune));
  Request asked = request();
  asked.accepted = {sound};
  CHECK(check(asked).outcome() == "intact");
  CHECK(check(asked).messages() == sent_from_day(13));
  asked.scope.times.first = host.wall() - kDay;
  CHECK(check(asked).outcome() == "intact");
}

TEST_CASE_METHOD(AgedLog, "a vouched clock is remembered, even where the marks before were longer") {
  host.write_durably(folder.path / "prune-marks", bytes_of("1000000\n1000000\n"), kOwnerOnly);
  host.set_wall(host.wall() + 1000 * kDay);
  live(1);
  REQUIRE(prune(true).waiting.empty());
  live(7);
  CHECK(prune().waiting.empty());
}

TEST_CASE_METHOD(AgedLog, "a period that honestly never closed can be archived and pruned") {
  order.config.archive = scratch / "archive";
  Request asked = request();
  send_numbered(2);
  crash();
  SECTION("after a lost key") {
    asked.keys.push_back(load_key(rekey_afresh()));
    start();
  }
  SECTION("after an old store was put back") {
    const Image old = image();
    start();
    stop();
    Image files = image();
    for (const char* name : {"log.db", "log.db-wal", "log.db-tail"}) files[name] = old.at(name);
    write_image(folder.path, files);
    start();
    asked.accepted = {hash_to_accept(check())};
  }
  live(8);
  prune(true);
  asked.now = host.wall();
  CHECK(check(asked).outcome() == "intact");
  CHECK(check(asked).messages().size() == 20);
  asked.stores = with_archives().stores;
  CHECK(check(asked).outcome() == "intact");
}

TEST_CASE_METHOD(AgedLog, "a prune is judged by the policy that it was made under") {
  prune();
  live(1);
  stop();
  Request asked = request();
  const PublicKeyFile& first = asked.keys[0]->file();
  asked.keys.push_back(load_key(
      install_fresh_key(FolderLock::take(folder), host, first, {.min_retention = 700 * kDay},
                        sign::SigningKey::generate(registry.parse(first.scheme), random_seed(host)))));
  start();
  live(3);
  asked.now = host.wall();
  asked.scope.times.first = host.wall() - kHour;
  CHECK(check(asked).outcome() == "intact");
}

TEST_CASE_METHOD(AgedLog, "a store that is out of room leaves nothing that is due to gather") {
  wait(kMinute);
  prune(true);
  wait(kDay);
  CHECK(prune().done.empty());
  order.is_out_of_room = true;
  CHECK_FALSE(prune().done.empty());
}

TEST_CASE_METHOD(AgedLog, "a legal hold stops pruning at any step") {
  const int held_at = GENERATE(0, 1, 2, 3);
  int step = 0;
  before_step = [&] {
    if (step++ == held_at) set_file_content(legal_hold_file(folder), "a case");
  };
  CHECK_THAT(prune().waiting, mentions("legal hold"));
  CHECK(check().outcome() == "intact");
  CHECK(check().messages() == sent);

  std::filesystem::remove(legal_hold_file(folder));
  before_step = [] {};
  prune();
  CHECK(check().messages() == sent_from_day(5));
}

TEST_CASE_METHOD(AgedLog, "pruning leaves what has not been sent off the host") {
  order.holds["mirror"].first_seal = 11;  // The second batch of the third day.
  CHECK_THAT(prune().waiting, mentions("not been sent"));
  CHECK(check().messages() == sent_from_day(2));
}

TEST_CASE_METHOD(AgedLog,
                 "a hold with a limit gives way that long after the retention, or for want of room") {
  order.holds["mirror"] = {0, 3650 * kDay};
  CHECK_THAT(prune().waiting, mentions("not been sent"));
  order.holds["mirror"].longest = kHour;
  CHECK_THAT(prune().waiting, mentions("not been sent"));
  CHECK(check().messages() == sent_from_day(4));
  order.is_out_of_room = true;
  CHECK(prune().waiting.empty());
  CHECK(check().messages() == sent_from_day(5));
}

TEST_CASE("a log verifies between the steps of a prune, and after a crash there") {
  TestLog log({.policy = {.min_retention = 0}, .layout = Layout::kPacked});
  log.start();
  for (int batch = 0; batch < 3; ++batch) log.send_numbered(5000);
  log.wait(kMinute);
  log.sealer->announce_prune(3);
  log.pacer->close_period();
  const PruneLimit limit{log.number("SELECT max(number) FROM seals WHERE period = 2"),
                         log.number("SELECT max(first_seq) FROM seals WHERE period = 2")};
  int steps = 0;
  for (; prune_some(log.sealer->store(), limit); ++steps) {
    log.crash();
    log.start();
    CHECK(log.check().outcome() == "intact");
  }
  CHECK(steps == 2);
  CHECK(log.check().messages().empty());
}

TEST_CASE("a check that a prune overtakes accuses nobody") {
  AgedLog log(GENERATE(Layout::kRows, Layout::kPacked));
  const std::int64_t overtaken_at = GENERATE(0, 3, 21, 30);
  // With many seals, other threads are reading ahead when the prune comes.
  if (overtaken_at == 3 && log.number("SELECT count(*) FROM sqlite_schema WHERE name = 'records'") == 1) {
    for (int batch = 0; batch < 900; ++batch) log.send_numbered(1);
    log.live(6);
  }
  std::int64_t last = 0;
  Request asked = log.request();
  asked.jobs = GENERATE(1U, 4U);
  const Report report = verify(asked, log.registry, [&](const Entry& entry) {
    if (entry.seq == overtaken_at) REQUIRE_FALSE(log.prune().done.empty());
    last = entry.seq;
  });
  CHECK(Checked{report}.outcome() == "intact");
  CHECK(last >= 41);
}

TEST_CASE_METHOD(AgedLog, "archives and the pruned log verify together, in any order, as the whole log") {
  order.config.archive = scratch / "archive";
  for (int round = 0; round < 3; ++round) {
    CHECK_THAT(prune().done, mentions("archived in"));
    rekey("mmm(ed25519)");
    live(6);
  }
  Request asked = with_archives();
  REQUIRE(asked.stores.size() == 4);
  const std::vector<std::filesystem::path> in_order = asked.stores;
  std::ranges::reverse(asked.stores);
  CHECK(check(asked).outcome() == "intact");
  CHECK(check(asked).messages() == sent);

  SECTION("each alone, with the first key") {
    asked.partial = true;
    for (const auto& store : in_order) {
      asked.stores = {store};
      CHECK(check(asked).outcome() == "intact");
    }
  }
  SECTION("one left out") {
    std::erase(asked.stores, in_order[2]);
    CHECK(check(asked).report.holes.size() == 1);
    std::erase(asked.stores, in_order[0]);
    asked.partial = true;
    CHECK(check(asked).has(Fault::kPeriodGap));
  }
  SECTION("the live store's prune does not excuse a gap in an archive") {
    Database(in_order[1], SQLITE_OPEN_READWRITE, nullptr)
        .execute("DELETE FROM seals WHERE number = 5; DELETE FROM blocks WHERE first_seq = 4");
    CHECK(check(asked).outcome() == "missing 4-5");
  }
}

TEST_CASE_METHOD(AgedLog, "what does not verify is neither archived nor pruned") {
  order.config.archive = scratch / "archive";
  stop();
  sql(GENERATE("UPDATE records SET priority = 0 WHERE seq = 6",
               "UPDATE seals SET signature = zeroblob(64) WHERE number = 5",
               "DELETE FROM seals WHERE number = 5",
               "UPDATE seals SET sealed_at = sealed_at - 5 WHERE kind = 'closing' AND number < 12"));
  start();
  CHECK_THROWS_WITH(prune(true), mentions("nothing is archived or pruned"));
  CHECK(std::filesystem::is_empty(*order.config.archive));
  CHECK(check().entries.at(0).seq == 0);
}

TEST_CASE_METHOD(AgedLog, "a prune does not excuse picking batches out of the periods that it covers") {
  sealer->announce_prune(7);
  stop();
  sql("DELETE FROM seals WHERE number = 5; DELETE FROM records WHERE seq IN (4, 5)");
  CHECK(check().outcome() == "missing 4-5");
}

TEST_CASE_METHOD(AgedLog, "a store that was pruned at its limit takes a record of a third of that limit") {
  pacer->set_pace(pace = {.interval = kDay, .max_size = 1 << 20});
  CHECK_THROWS_WITH(send_numbered(10'000), mentions("store.max_size"));
  wait(7 * kDay);
  prune();
  send({std::string(350'000, 'x')});
  CHECK(check().messages().size() == 1);
}

TEST_CASE("with steady intake the store stops growing") {
  AgedLog log;
  const auto size_after = [&](int days) {
    for (int day = 0; day < days; ++day) {
      log.live(1, 300);
      log.prune();
    }
    log.sealer->shrink_wal();
    return std::filesystem::file_size(log.folder.store());
  };
  const auto settled = size_after(10);
  CHECK(size_after(15) < settled + settled / 10);
}

}  // namespace ratchetlog::test
