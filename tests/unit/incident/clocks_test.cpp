// A wrong clock must neither age a period, nor vouch for a dead log, nor get an honest one accused.
#include "schema/base/codecs.hpp"
#include "tests/unit/incident/long_log.hpp"

namespace ratchetlog::test {
namespace {

void restart_with_clock_moved(LongLog& log, Micros step) {
  log.stop();
  log.host.set_wall(log.host.wall() + step);
  log.start();
}

// Its periods are a quarter of a day long.
struct WeeksLog : LongLog {
  WeeksLog(Layout layout, Micros pin) : LongLog(layout, pin) {
    pace.interval = 6 * kHour;
    order.config.archive.reset();
  }
};

}  // namespace

TEST_CASE("a seal from the future does not show that a log is alive") {
  LongLog log(GENERATE(Layout::kRows, Layout::kPacked));
  log.live(2);
  const Micros died_at = log.host.wall();
  const Micros step = GENERATE(Micros{0}, 1000 * kDay);
  restart_with_clock_moved(log, step);
  log.live(1);

  Request asked = log.request();
  if (GENERATE(false, true)) asked.scope.seqs = RowSpan::only(1);
  asked.now = died_at + kHour;
  asked.not_before = died_at - kMinute;
  CHECK(log.check(asked).outcome() == "intact");
  CHECK(any_mentions(log.check(asked).report.notes, "in the future") == (step > 0));

  asked.now = died_at + 30 * kDay;
  asked.not_before = asked.now - kHour;
  REQUIRE(log.check(asked).outcome() == "rollback");
  CHECK(any_mentions({log.check(asked).report.findings.list()[0].why}, "in the future") == (step > 0));
}

TEST_CASE("trust that ends at an old clock fault says why, and how to restart it") {
  LongLog log(GENERATE(Layout::kRows, Layout::kPacked));
  log.live(1);
  const Micros step = GENERATE(Micros{0}, 1000 * kDay);
  restart_with_clock_moved(log, step);
  restart_with_clock_moved(log, -step);
  log.live(3);
  Request asked = log.request();
  asked.break_in.time = log.host.wall() + kMinute;
  const Checked checked = log.check(asked);
  const auto note = std::ranges::find_if(
      checked.report.notes, [](const std::string& each) { return each.starts_with("Trust ends"); });
  if (step == 0) {
    CHECK(note == checked.report.notes.end());
    CHECK(checked.messages(Trust::kTrusted) == log.sent);
    return;
  }
  REQUIRE(note != checked.report.notes.end());
  CHECK_THAT(*note, mentions("clock") && mentions("2028"));
  CHECK(checked.messages(Trust::kTrusted).size() == 4);
  asked.accepted = {digest_from_hex(note->substr(note->size() - 65, 64)).value()};
  CHECK(log.check(asked).messages(Trust::kTrusted) == log.sent);
}

TEST_CASE("accepting a discontinuity does not make the periods before it older") {
  WeeksLog log(GENERATE(Layout::kRows, Layout::kPacked), 90 * kDay);
  log.live(4);
  log.crash();
  std::filesystem::remove(log.folder.tail());
  const Micros behind = GENERATE(200 * kDay, 9000 * kDay);
  log.host.set_wall(log.host.wall() - behind);
  log.start();
  const std::int64_t after_boot = log.checkpoint().seal.period + 1;
  restart_with_clock_moved(log, behind);
  log.live(12);
  Request asked = log.request();
  asked.accepted = {TestLog::hash_to_accept(log.check())};
  CHECK(log.check(asked).outcome() == "intact");

  log.order.accepted = *asked.accepted.begin();
  CHECK_THROWS_WITH(log.prune(), mentions("accept a later closing seal"));
  log.order.accepted.reset();
  CHECK(log.prune().done.empty());

  // The key holder does without the daemon's scruples.
  log.sealer->announce_prune(after_boot);
  log.pacer->close_period();
  log.prune();
  CHECK(log.check(asked).has(Fault::kBadPrune));
  asked.now += 90 * kDay;
  CHECK(log.check(asked).outcome() == "intact");
}

TEST_CASE("periods that a slow clock dated are as young as the next seal with a believable date") {
  WeeksLog log(GENERATE(Layout::kRows, Layout::kPacked), 2 * kDay);
  log.live(1);
  log.stop();
  log.wait(30 * kDay);
  log.host.set_wall(log.host.wall() - 100 * kDay);
  log.live(2);
  const std::int64_t after_slow = log.checkpoint().seal.period + 1;
  restart_with_clock_moved(log, 100 * kDay);
  log.prune();
  CHECK(log.check().messages().size() == 8);
  CHECK(log.check().outcome() == "intact");

  log.sealer->announce_prune(after_slow);
  log.pacer->close_period();
  CHECK(log.check().has(Fault::kBadPrune));
}

TEST_CASE("restarts with a fast clock do not bring on a prune that the pin forbids") {
  const bool is_default = GENERATE(false, true);
  WeeksLog log(GENERATE(Layout::kRows, Layout::kPacked), is_default ? 90 * kDay : 7 * kDay);
  if (is_default) log.pace.interval = 2 * kDay;
  log.live(is_default ? 47 : 32);
  REQUIRE_FALSE(log.prune(false).done.empty());

  const Micros step = GENERATE(Micros{0}, 23 * kHour);
  Micros fast_by = 0;
  bool has_pruned = false;
  const auto prune_and_check = [&] {
    has_pruned = !log.prune(false).done.empty() || has_pruned;
    Request asked = log.request();
    asked.now -= fast_by;
    asked.scope.reads_records = false;
    REQUIRE(log.check(asked).outcome() == "intact");
  };
  for (int restart = 0; restart < (is_default ? 3 : 1); ++restart) {
    restart_with_clock_moved(log, step);
    fast_by += step;
    prune_and_check();
  }
  has_pruned = false;
  for (int day = 0; day < (is_default ? 4 : 10); ++day) {
    log.live(is_default ? 1 : 4);
    prune_and_check();
  }
  CHECK(has_pruned);
}

TEST_CASE(
    "a host that is off every night says why it prunes late, and prunes on time if the pin leaves room") {
  const bool has_room = GENERATE(false, true);
  WeeksLog log(Layout::kRows, has_room ? kDay : 6 * kDay);
  log.order.config.age = 6 * kDay;
  for (int day = 0; day < 10; ++day) {
    log.live(2);
    restart_with_clock_moved(log, 12 * kHour);
  }
  const PruneOutcome outcome = log.prune(false);
  CHECK(outcome.done.empty() != has_room);
  CHECK(any_mentions({outcome.waiting}, "was down") != has_room);
  CHECK(log.prune().done.empty() == has_room);
}

TEST_CASE("setting a dead clock does not age what was just sealed") {
  const Layout layout = GENERATE(Layout::kRows, Layout::kPacked);
  const bool while_running = GENERATE(false, true);
  // Across a restart only the date shows that the clock was dead, and not that the host was off.
  const Micros dead_time = while_running ? TestHost::kFirstMorning - 200 * kDay : kDay;
  TestLog log({.policy = {.min_retention = GENERATE(Micros{0}, 2 * kDay)},
               .layout = layout,
               .created_at = dead_time});
  log.pace.interval = 6 * kHour;
  const auto prune = [&](bool by_hand) {
    return Pruner(
               log.folder, log.host, log.registry, [&](const auto& work) { work(*log.pacer); }, [] {})
        .run({.config = {.age = 3 * kDay}, .by_hand = by_hand});
  };
  log.start();
  log.send_numbered(3);
  log.pacer->close_period();
  if (!while_running) log.stop();
  log.host.set_wall(TestHost::kFirstMorning);
  if (!while_running) log.start();
  log.wait(kMinute);
  CHECK_THAT(prune(false).waiting, mentions("run 'ratchetlogctl prune'"));
  CHECK(prune(true).waiting.empty());
  CHECK(log.check().messages() == log.sent);

  log.wait(4 * kDay);
  prune(false);
  CHECK(log.check().messages().empty());
  CHECK(log.check().outcome() == "intact");
}

TEST_CASE("a host that boots with a dead clock each time keeps what each boot sealed") {
  const Micros behind = 200 * kDay;
  TestLog log(
      {.layout = GENERATE(Layout::kRows, Layout::kPacked), .created_at = TestHost::kFirstMorning - behind});
  for (int boot = 0; boot < 3; ++boot) {
    log.start();
    log.send_numbered(3);
    log.pacer->close_period();
    log.host.set_wall(log.host.wall() + behind);
    log.wait(2 * kMinute);
    Pruner(
        log.folder, log.host, log.registry, [&](const auto& work) { work(*log.pacer); }, [] {})
        .run({.config = {.age = 90 * kDay}, .by_hand = true});
    REQUIRE(log.check().messages() == log.sent);
    log.stop();
    log.host.set_wall(log.host.wall() - behind);
  }
}

}  // namespace ratchetlog::test
