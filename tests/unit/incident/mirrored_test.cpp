// A mirror raises an alarm exactly when `fleet` would find fault with its store.
#include "tests/rig/thief.hpp"
#include "tests/unit/incident/long_log.hpp"
#include "tests/unit/mirror/mirror_bench.hpp"

namespace ratchetlog::test {
namespace {

void let_grace_pass(LongLog& log, MirrorBench& bench) {
  log.wait(2 * kMinute);
  bench.turn();
}

}  // namespace

TEST_CASE("records that were pruned before they were shipped are a hole, and no tampering") {
  LongLog log(GENERATE(Layout::kRows, Layout::kPacked));
  MirrorBench bench(log);
  log.live(2);
  bench.feed(shipment(log));
  log.live(6);
  log.prune();
  const bool loses_a_batch = GENERATE(false, true);
  const std::int64_t late_batch = log.number("SELECT max(number) FROM seals WHERE kind = 'messages'");
  bench.feed(shipment(log, 0, late_batch));
  bench.feed(shipment(log, late_batch + (loses_a_batch ? 1 : 0)));
  let_grace_pass(log, bench);

  CHECK(bench.alarms() == (loses_a_batch ? "gap" : ""));
  const CommandResult fleet = log.run("fleet", {bench.store()});
  CHECK(fleet.exit_code == (loses_a_batch ? 1 : 0));
  if (loses_a_batch) return;
  CHECK_THAT(bench.said, mentions("before they came"));
  CHECK_THAT(fleet.output, mentions("lacks the pruned records"));
  CHECK(log.run("fleet", {bench.store()}, "--records-since 2026-03-04T00:00:00Z").exit_code == 1);
}

TEST_CASE("a mirror raises an alarm for a signed seal that breaks a rule") {
  LongLog log(Layout::kRows);
  MirrorBench bench(log);
  log.live(8);
  log.stop();
  bench.feed(shipment(log));
  CHECK(bench.alarms().empty());
  Thief(log).write("in a period without a deadline", log.host.wall());
  bench.feed(shipment(log));
  CHECK(bench.alarms() == "tampered");
  CHECK(log.run("fleet", {bench.store()}).exit_code == 1);
  bench.restart();
  bench.turn();
  CHECK(bench.alarms() == "tampered");
}

TEST_CASE("a fresh key exposes the old key's branch that a mirror has stored") {
  LongLog log(GENERATE(Layout::kRows, Layout::kPacked));
  MirrorBench bench(log);
  log.live(6);
  LongLog thief(log, log.image());
  log.live(2);
  log.take_fresh_key(2 * kHour);
  const int forged_periods = GENERATE(-1, 0, 9);
  thief.live(forged_periods);
  bench.feed(shipment(forged_periods < 0 ? log : thief));
  std::filesystem::copy_file(log.key_files.back(), bench.keys / "fresh.key");
  for (int turn = 0; turn < 3; ++turn) let_grace_pass(log, bench);
  CHECK(any_mentions({bench.alarms()}, forged_periods == 0 ? "gap" : "tampered") == (forged_periods >= 0));
  CHECK(log.run("fleet", {bench.store()}).exit_code == (forged_periods < 0 ? 0 : 1));
}

}  // namespace ratchetlog::test
