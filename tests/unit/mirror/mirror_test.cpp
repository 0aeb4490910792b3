#include "daemon/mirror/metrics.hpp"
#include "tests/rig/thief.hpp"
#include "tests/unit/mirror/mirror_bench.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

using mirror::Refusal;

void live_for(TestLog& log, int periods) {
  for (int period = 0; period < periods; ++period) {
    log.send_numbered(3);
    log.send_numbered(2);
    log.wait(kMinute);
  }
}

std::int64_t next_seal(const TestLog& log) { return log.sealer->head().next.number; }

TEST_CASE("a mirror holds what the host holds, across crashes, rekeys and its own restarts") {
  TestLog log({.layout = GENERATE(Layout::kRows, Layout::kPacked)});
  MirrorBench bench(log);
  log.start();
  live_for(log, 2);
  log.rekey("mmm(ed25519)");
  const std::int64_t halfway = next_seal(log);
  bench.feed(shipment(log));
  bench.restart();
  log.crash();
  log.start();
  live_for(log, 2);
  log.stop();
  bench.feed(shipment(log, halfway));
  CHECK(bench.refused(Refusal::kDuplicate) == 0);
  bench.feed(shipment(log));

  CHECK(bench.check().outcome() == "intact");
  CHECK(bench.check().entries == log.check().entries);
  CHECK(bench.refused(Refusal::kDuplicate) == std::ssize(shipment(log)));
  CHECK(bench.said.empty());
}

TEST_CASE("a mirror that stops in the middle of a parcel reads it again from its start") {
  TestLog log;
  MirrorBench bench(log);
  log.start();
  log.send_numbered(4000);
  log.stop();
  bench.write(shipment(log, 0, kMaxOrdinal, 2000));
  REQUIRE(shipment(log, 0, kMaxOrdinal, 2000).size() > shipment(log).size());
  for (std::int64_t most = 1; most < 12; ++most) {
    bench.turn(most);
    bench.restart();
  }
  bench.turn();
  CHECK(bench.check().entries == log.check().entries);
}

TEST_CASE("a gap is an alarm until it is filled, and what follows it is kept") {
  TestLog log;
  MirrorBench bench(log);
  log.start();
  live_for(log, 2);
  log.rekey("mmm(ed25519)");
  live_for(log, 1);
  log.stop();
  const std::int64_t lost = GENERATE(0, 5, 6, 7);
  bench.feed(shipment(log, 0, lost));
  bench.feed(shipment(log, lost + 2));
  CHECK(bench.alarms().empty());
  log.wait(kMinute);
  bench.turn();
  CHECK(bench.alarms() == "gap");
  CHECK_THAT(bench.said, mentions(fmt::format("seals {} to {} have not come", lost, lost + 1)));
  CHECK_THAT(bench.reader->metrics(true), mentions("ratchetlog_mirror_alarms{kind=\"gap\"} 1\n"));
  CHECK(bench.check().messages().back() == log.sent.back());

  bench.restart();
  bench.turn();
  log.wait(kMinute);
  bench.turn();
  CHECK(bench.alarms() == "gap");

  bench.feed(shipment(log, lost, lost + 2));
  CHECK(bench.alarms().empty());
  CHECK(bench.check().outcome() == "intact");
  CHECK(bench.check().entries == log.check().entries);
}

TEST_CASE("both sides of a fork are kept, and the first is never changed") {
  TestLog log;
  MirrorBench bench(log);
  log.start();
  if (GENERATE(false, true)) log.rekey("mmm(ed25519)");
  live_for(log, 1);
  const std::int64_t parting = next_seal(log);
  log.send({"the intruder logs in"});
  log.send({"the intruder becomes root"});
  bench.feed(shipment(log));
  const Checked before = bench.check();

  Thief thief(log);
  thief.cut_from(parting);
  for (const char* text : {"all", "is", "well", "here"}) thief.write(text, log.host.wall());
  // Even if he ships only what lies past the mirror's end.
  const std::int64_t withheld = GENERATE(0, 2);
  bench.feed(shipment(log, parting + withheld));

  CHECK(bench.alarms() == "fork");
  CHECK(bench.check().entries == before.entries);
  CHECK(bench.check(".fork-1.db").outcome() == "intact");
  CHECK(std::ssize(bench.check(".fork-1.db").messages()) == 4 - withheld);
  bench.restart();
  bench.turn();
  CHECK(bench.alarms() == "fork");
}

TEST_CASE("a thief cannot make a mirror keep forks without end") {
  TestLog log;
  MirrorBench bench(log);
  log.start();
  const std::int64_t parting = next_seal(log);
  bench.feed(shipment(log));
  Thief thief(log);
  for (std::size_t side = 0; side < mirror::MirroredLog::kMaxForks + 3; ++side) {
    thief.cut_from(parting);
    thief.write(std::to_string(side), log.host.wall());
    bench.feed(shipment(log, parting));
  }
  CHECK(bench.refused(Refusal::kTooManyForks) == 2);
}

TEST_CASE("a host that has lost its store goes on beside its old history") {
  TestLog log;
  MirrorBench bench(log);
  log.start();
  live_for(log, 1);
  log.stop();
  bench.feed(shipment(log));
  const Checked before = bench.check();

  for (const auto& file : {log.folder.store(), log.folder.wal()}) std::filesystem::remove(file);
  log.start();
  live_for(log, 5);
  bench.feed(shipment(log));
  CHECK(bench.alarms() == "fork");
  CHECK_THAT(bench.said, mentions("discontinuity: "));
  CHECK(bench.check().entries == before.entries);
  CHECK(bench.check(".fork-1.db").entries == log.check().entries);
}

TEST_CASE("a host is quiet only by what the mirror has really read") {
  TestLog log;
  MirrorBench bench(log);
  log.start();
  live_for(log, 1);
  bench.feed(shipment(log));
  const std::int64_t shipped = next_seal(log);

  SECTION("past its deadline and the grace, until it is heard again") {
    log.crash();
    log.wait(110 * kSecond);
    bench.turn();
    CHECK(bench.alarms().empty());
    log.wait(20 * kSecond);
    bench.turn();
    CHECK(bench.alarms() == "quiet");
    log.start();
    bench.feed(shipment(log, shipped));
    CHECK(bench.alarms().empty());
  }
  SECTION("not while the mirror lags") {
    live_for(log, 6);
    bench.write(shipment(log, shipped));
    bench.turn(1);
    log.wait(3 * kMinute);
    bench.turn(1);
    CHECK(bench.said.empty());
  }
  SECTION("not while the broker is down, nor just after") {
    bench.reader->note_ends(std::nullopt, log.host.wall());
    log.wait(10 * kMinute);
    bench.reader->review();
    bench.turn();
    CHECK(bench.said.empty());
    log.wait(kMinute);
    bench.turn();
    CHECK(bench.alarms() == "quiet");
  }
  SECTION("an announced stop, or a far deadline, buys a day") {
    if (GENERATE(true, false)) {
      log.stop();
    } else {
      Thief(log).close(log.host.wall() + 100 * kDay, log.host.wall() + 101 * kDay);
    }
    bench.feed(shipment(log, shipped));
    log.wait(23 * kHour);
    bench.turn();
    CHECK(bench.alarms().empty());
    log.wait(2 * kHour);
    bench.turn();
    CHECK(bench.alarms() == "quiet");
  }
}

TEST_CASE("a mirror keeps what its host prunes, and excuses only holes that the policy allows") {
  TestLog log({.policy = {.min_retention = kHour}});
  MirrorBench early(log);
  log.start();
  live_for(log, 3);
  log.stop();
  early.feed(shipment(log));
  const bool is_old_enough = GENERATE(true, false);
  log.wait(is_old_enough ? 2 * kHour : kMinute);
  Thief pruner(log);
  pruner.prune_before(4, log.host.wall());
  pruner.close(log.host.wall(), std::nullopt);

  early.feed(shipment(log));
  CHECK(early.check().messages() == log.sent);
  CHECK(early.check().outcome() == log.check().outcome());

  MirrorBench late(log);
  late.feed(shipment(log));
  log.wait(2 * kMinute);
  late.turn();
  CHECK(late.alarms() == (is_old_enough ? "" : "gap tampered"));
  CHECK(early.alarms() == (is_old_enough ? "" : "tampered"));
  CHECK(late.check().outcome() == log.check().outcome());
}

TEST_CASE("a key that comes late, even while the mirror is down, loses nothing") {
  TestLog log;
  MirrorBench bench(log);
  log.start();
  live_for(log, 1);
  log.stop();
  const std::filesystem::path fresh = log.rekey_afresh();
  log.start();
  live_for(log, 1);
  bench.feed(shipment(log));
  CHECK(bench.refused(Refusal::kUnknownKey) > 0);

  std::filesystem::copy_file(fresh, bench.keys / "fresh.key");
  if (GENERATE(false, true)) bench.restart();
  bench.turn();
  bench.turn();
  CHECK(bench.check().outcome() == "intact");
  CHECK(bench.check().messages() == log.sent);
}

TEST_CASE("what cannot be written is an alarm, and is read again once it can") {
  TestLog log;
  MirrorBench bench(log);
  log.start();
  bench.feed(shipment(log));
  const std::int64_t shipped = next_seal(log);
  const std::string sound = file_content(bench.store());
  set_file_content(bench.store(), "not a store");
  live_for(log, 1);
  bench.feed(shipment(log, shipped));
  log.host.pass(5 * kSecond);
  bench.turn();
  CHECK(bench.alarms() == "unwritable");
  CHECK(file_content(bench.store()) == "not a store");

  set_file_content(bench.store(), sound);
  if (GENERATE(false, true)) bench.restart();
  log.host.pass(5 * kSecond);
  bench.turn();
  bench.turn();
  CHECK(bench.alarms().empty());
  CHECK(bench.check().messages() == log.sent);
}

}  // namespace
}  // namespace ratchetlog::test
