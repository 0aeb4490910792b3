// What a prune may remove, and what a verdict says of it.
#include "schema/base/codecs.hpp"
#include "tests/unit/incident/long_log.hpp"

namespace ratchetlog::test {
namespace {

// The prune must refuse, and leave the store as it is. Then a person has the damage archived.
void require_damage_is_kept(LongLog& log, Fault fault) {
  log.live(5);
  const Checked before = log.check();
  REQUIRE(before.has(fault));
  const std::size_t archives_before = log.archives().size();
  CHECK_THROWS_WITH(log.prune(), mentions("--keep-damaged"));
  CHECK(log.archives().size() == archives_before);
  CHECK(log.check().entries == before.entries);

  log.order.keeps_damage = true;
  CHECK_THAT(log.prune().done, mentions(".damaged.db"));
  const Checked after = log.check_all(log.store_and_archives());
  CHECK(after.has(fault));
  for (const SeenEntry& entry : before.entries)
    CHECK(std::ranges::count(after.entries, entry.seq, &SeenEntry::seq) > 0);
}

void require_pruning_goes_on(LongLog& log) {
  log.order.keeps_damage = false;
  log.live(4);
  CHECK_THAT(log.prune().done, mentions("archived in") && !mentions("damage"));
}

}  // namespace

TEST_CASE("records that no seal covers are not pruned unless the archive holds them") {
  LongLog log(GENERATE(Layout::kRows, Layout::kPacked));
  log.live(1);
  log.send_two();
  log.crash();
  SECTION("after a mere crash") {
    log.live(5);
    CHECK_THAT(log.prune().done, mentions("archived in"));
    CHECK(log.check_all(log.store_and_archives()).messages() == log.sent);
  }
  SECTION("after the last seal was deleted") {
    log.sql("DELETE FROM seals WHERE number = (SELECT max(number) FROM seals)");
    require_damage_is_kept(log, Fault::kInserted);
    require_pruning_goes_on(log);
  }
}

TEST_CASE("an altered record is kept as evidence, and pruning goes on") {
  LongLog log(GENERATE(Layout::kRows, Layout::kPacked));
  log.live(4);
  log.prune();
  log.stop();
  alter_batch(log.folder.store(), log.number("SELECT max(first_seq) FROM seals WHERE kind = 'messages'"));
  require_damage_is_kept(log, Fault::kAltered);
  CHECK(log.check().outcome() == "intact");
  CHECK(log.check_all(log.store_and_archives()).report.findings.list().size() == 1);
  require_pruning_goes_on(log);
}

TEST_CASE("the archive check refuses a damaged handover") {
  LongLog log(GENERATE(Layout::kRows, Layout::kPacked));
  log.live(1);
  log.rekey("mmm(ed25519)");
  log.live(1);
  log.stop();
  log.sql("UPDATE keys SET handover = handover || x'00' WHERE handover IS NOT NULL");
  require_damage_is_kept(log, Fault::kSchema);
}

TEST_CASE("the archive check refuses a fork at either edge") {
  LongLog log(GENERATE(Layout::kRows, Layout::kPacked));
  log.live(1);
  log.stop();
  LongLog thief(log, log.image());
  for (LongLog* each : {&log, &thief}) each->live(8);
  const bool is_at_start = GENERATE(false, true);
  if (is_at_start) {
    log.order.config.age = 5 * kHour;
    log.prune();
    log.order.config.age = 2 * kHour;
  }
  for (LongLog* each : {&log, &thief}) each->stop();

  // What is due links up within itself, but not with the seal next to it.
  const std::int64_t edge = is_at_start ? log.checkpoint().seal.extensions.pruned_before.value() - 1 : 6;
  const std::string swapped =
      is_at_start ? fmt::format("period = {} AND kind = 'closing'", edge) : fmt::format("period <= {}", edge);
  const std::filesystem::path store = log.folder.store();
  remove_seals(store, swapped);
  edit_store(store,
             fmt::format("ATTACH '{}' AS forged; INSERT INTO seals SELECT * FROM forged.seals WHERE {}",
                         thief.folder.store().string(), swapped));
  if (!is_at_start) {
    edit_store(store,
               fmt::format("ATTACH '{0}' AS forged; INSERT OR IGNORE INTO {1} SELECT * FROM forged.{1}",
                           thief.folder.store().string(), is_packed(store) ? "blocks" : "records"));
    log.order.holds["mirror"].first_seal =
        log.number(fmt::format("SELECT max(number) + 1 FROM seals WHERE period = {}", edge));
  }
  log.start();
  REQUIRE(log.check().has(Fault::kFork));
  CHECK_THROWS_WITH(log.prune(), mentions("fork"));
}

TEST_CASE("a verdict names the key whose shorter retention allowed a prune") {
  LongLog log(GENERATE(Layout::kRows, Layout::kPacked), 365 * kDay);
  log.live(2);
  const Micros new_pin = GENERATE(Micros{0}, 365 * kDay);
  log.take_fresh_key(new_pin);
  log.order.config.age = new_pin;
  log.live(1);
  log.prune();

  Request asked = log.asking_of({log.folder.store()});
  const Report report = log.check(asked).report;
  REQUIRE(report.keys.size() == 2);
  CHECK(report.keys[0].policy.min_retention == 365 * kDay);
  CHECK(report.keys[1].policy.min_retention == new_pin);
  CHECK(report.verdict() == Verdict::kIntact);
  CHECK(any_mentions(report.notes, to_hex(report.keys[1].identity)) == (new_pin == 0));
  CHECK_THAT(log.run("verify", asked.stores).output, mentions(to_hex(report.keys[1].identity).substr(0, 16)));

  asked.min_retention = 365 * kDay;
  CHECK(log.check(asked).has(Fault::kBadPrune) == (new_pin == 0));
  for (const char* reader : {"verify", "fleet"})
    CHECK(log.run(reader, asked.stores, "--min-retention 100y").exit_code == (new_pin == 0 ? 1 : 0));
}

TEST_CASE("a prune during a check is judged by the clock as it is then") {
  LongLog log(GENERATE(Layout::kRows, Layout::kPacked));
  log.live(1);
  Request asked = log.asking_of({log.folder.store()});
  asked.clock = &log.host;
  Verification following(asked, log.registry);
  following.check({}, {});
  const std::int64_t shown_to = following.newest()->seal.number;
  log.live(4);
  const bool is_early = GENERATE(false, true);
  if (is_early) {
    log.sealer->announce_prune(log.checkpoint().seal.period);
    log.pacer->close_period();
  }
  log.prune();
  REQUIRE(following.follow_ends());
  following.check({.after_seal = shown_to}, {});
  CHECK(Checked{following.report()}.has(Fault::kBadPrune) == is_early);
  CHECK_FALSE(following.report().holes.empty());
}

TEST_CASE("a damaged seal cannot widen a prune") {
  LongLog log(GENERATE(Layout::kRows, Layout::kPacked));
  log.live(6);
  log.stop();
  const std::vector<SeenEntry> before = log.check().entries;
  const bool has_archive = GENERATE(false, true);
  log.sql(GENERATE("UPDATE seals SET count = count + 4096 WHERE number = 5",
                   "UPDATE seals SET first_seq = first_seq + 4096 WHERE kind = 'closing' AND period = 4",
                   "UPDATE seals SET period = 0 WHERE period = 5 AND kind = 'messages'"));
  if (!has_archive) log.order.config.archive.reset();
  log.order.keeps_damage = has_archive;
  log.start();
  REQUIRE_FALSE(log.prune().done.empty());
  const std::string kept =
      fmt::format("SELECT min(rowid) FROM {}", is_packed(log.folder.store()) ? "blocks" : "records");
  CHECK(log.number(kept) <= std::ranges::find(before, 5, &SeenEntry::period)->seq);

  log.live(4);
  CHECK_FALSE(log.prune().done.empty());
}

TEST_CASE("a seal whose records are gone is pruned with the rest") {
  LongLog log(GENERATE(Layout::kRows, Layout::kPacked));
  log.sql(fmt::format("DELETE FROM {}", is_packed(log.folder.store()) ? "blocks" : "records"));
  require_damage_is_kept(log, Fault::kMissing);
  require_pruning_goes_on(log);
  CHECK(log.check().outcome() == "intact");
}

}  // namespace ratchetlog::test
