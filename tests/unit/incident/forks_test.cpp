// What is still trusted once two histories are known.
#include "tests/unit/incident/long_log.hpp"

namespace ratchetlog::test {
namespace {

// After four periods its key is copied, and both the daemon and the thief go on.
struct ForkedLog : LongLog {
  explicit ForkedLog(Layout layout, int forged_periods = 4) : LongLog(layout) {
    live(2);
    early = checkpoint();
    live(2);
    stop();
    parting = checkpoint();
    copied_at = host.wall();
    thief.emplace(*this, image());
    thief->live(forged_periods);
    thief->stop();
    live(4);
    stop();
  }

  std::vector<std::string> first_sent(std::ptrdiff_t count) const {
    return {sent.begin(), sent.begin() + count};
  }

  Checkpoint early;
  Checkpoint parting;
  Micros copied_at = 0;
  std::optional<LongLog> thief;
};

}  // namespace

TEST_CASE("after a checkpoint that does not match, all is suspect back to the last one that does") {
  const int forged_periods = GENERATE(2, 4, 6);
  const ForkedLog log(GENERATE(Layout::kRows, Layout::kPacked), forged_periods);
  Request asked = log.asking_of({log.folder.store()});
  asked.checkpoints = {log.checkpoint()};
  CHECK(log.check(asked).messages(Trust::kTrusted) == log.sent);

  asked.stores = {log.thief->folder.store()};
  CHECK(log.check(asked).has(forged_periods < 4 ? Fault::kRollback : Fault::kFork));
  CHECK(log.check(asked).messages(Trust::kTrusted).empty());
  CHECK(any_mentions(log.check(asked).report.notes, "suspect from the beginning"));
  CHECK(verify(asked, log.registry).tally(Trust::kTrusted).count == 0);

  asked.checkpoints.push_back(log.early);
  const Checked checked = log.check(asked);
  CHECK(checked.messages(Trust::kTrusted) == log.first_sent(8));
  const Report without_entries = verify(asked, log.registry);
  for (const Trust trust : kTrustLevels)
    CHECK(without_entries.tally(trust).count == checked.report.tally(trust).count);

  asked.scope.seqs = RowSpan::only(log.parting.seal.end_seq() + 2);
  CHECK(log.check(asked).messages(Trust::kSuspect).size() == 1);
}

TEST_CASE("show and the report do not call a forged entry trusted before they reach the checkpoint") {
  const ForkedLog log(GENERATE(Layout::kRows, Layout::kPacked));
  set_file_content(log.scratch / "checkpoint", log.checkpoint().text());
  const std::string option = as_arguments({log.scratch / "checkpoint"}, "--checkpoint");
  const Paths forged{log.thief->folder.store()};
  for (const char* order : {"", "-r", "-n 20"}) {
    const std::string shown = log.run("show", forged, fmt::format("{} -o csv {}", option, order)).output;
    CHECK_THAT(shown, mentions(",suspect,") && !mentions(",trusted,"));
  }
  CHECK_THAT(log.run("report", forged, option).output, mentions("None of its"));
}

TEST_CASE(
    "a break-in that explains a fork keeps the earlier periods trusted, and one that is too late does not") {
  const ForkedLog log(GENERATE(Layout::kRows, Layout::kPacked));
  Request asked = log.asking_of({log.thief->folder.store()});
  asked.checkpoints = {log.checkpoint()};
  asked.break_in.time = log.copied_at + kMinute;
  CHECK(log.check(asked).messages(Trust::kTrusted) == log.first_sent(16));
  asked.break_in.time = log.host.wall() + kDay;
  CHECK_FALSE(trusts_forgery(log.check(asked)));
}

TEST_CASE("two stores that fork are trusted as far as they are seen to agree") {
  const ForkedLog log(GENERATE(Layout::kRows, Layout::kPacked));
  Paths both{log.thief->folder.store(), log.folder.store()};
  if (GENERATE(false, true)) std::ranges::reverse(both);
  CHECK(log.check_all(both).messages(Trust::kTrusted) == log.first_sent(16));

  REQUIRE(
      log.export_slice("late.db", fmt::format("--seq {}..", log.checkpoint().seal.end_seq() - 3)).exit_code ==
      0);
  const Checked checked = log.check_all({log.thief->folder.store(), log.scratch / "late.db"});
  CHECK(checked.has(Fault::kFork));
  CHECK(checked.messages(Trust::kTrusted).empty());
}

TEST_CASE("periods that were rewritten in the middle of a store are not trusted") {
  const ForkedLog log(GENERATE(Layout::kRows, Layout::kPacked));
  const std::string middle =
      fmt::format("period BETWEEN {} AND {}", log.parting.seal.period + 1, log.parting.seal.period + 3);
  const std::filesystem::path store = log.folder.store();
  remove_seals(store, middle);
  edit_store(store,
             fmt::format("ATTACH '{0}' AS forged; INSERT OR IGNORE INTO seals SELECT * FROM forged.seals;"
                         "INSERT OR IGNORE INTO {1} SELECT * FROM forged.{1}",
                         log.thief->folder.store().string(), is_packed(store) ? "blocks" : "records"));
  const Checked checked = log.check_all({store});
  CHECK(checked.has(Fault::kFork));
  CHECK(any_mentions(checked.messages(), "forged"));
  CHECK_FALSE(trusts_forgery(checked));
}

TEST_CASE("a branch under the old key does not pass once the fresh key is known") {
  LongLog log(GENERATE(Layout::kRows, Layout::kPacked));
  log.live(2);
  const std::filesystem::path before = log.snapshot("before.db");
  LongLog thief(log, log.image());
  thief.live(GENERATE(0, 1, 6));
  thief.send_two();
  thief.stop();
  log.live(3);
  log.take_fresh_key(2 * kHour);
  log.live(1);
  REQUIRE(log.export_slice("mirrored.db", "").exit_code == 0);
  CHECK(log.run("fleet", {log.scratch / "mirrored.db"}).exit_code == 0);

  REQUIRE(thief.export_slice("mirrored.db", "").exit_code == 0);
  CHECK(log.run("fleet", {thief.scratch / "mirrored.db"}).exit_code == 1);
  const Checked checked = log.check_all({thief.folder.store()});
  CHECK(checked.has(Fault::kRollback));
  CHECK_FALSE(trusts_forgery(checked));

  Request of_a_part = log.asking_of({before});
  of_a_part.partial = true;
  CHECK(log.check(of_a_part).outcome() == "intact");
  CHECK(any_mentions(log.check(of_a_part).report.not_checked, "took over"));
}

TEST_CASE("the old key may sign nothing after the seal that a fresh key follows") {
  LongLog log(GENERATE(Layout::kRows, Layout::kPacked));
  log.live(1);
  log.send_two();
  log.crash();
  LongLog thief(log, log.image());
  log.take_fresh_key(2 * kHour);
  Request asked = log.asking_of({thief.folder.store()});
  asked.partial = true;
  CHECK(log.check(asked).outcome() == "intact");
  CHECK(log.check(asked).report.not_checked.empty());
  thief.start();
  CHECK(log.check(asked).has(Fault::kFork));
}

TEST_CASE("a search sees a fork against a copy that claims no end") {
  const ForkedLog log(GENERATE(Layout::kRows, Layout::kPacked), 12);
  REQUIRE(log.export_slice("honest.db", "").exit_code == 0);
  Request asked = log.asking_of({log.thief->folder.store(), log.scratch / "honest.db"});
  asked.scope.seqs.first = log.thief->checkpoint().seal.end_seq() - 3;
  CHECK(log.check(asked).has(Fault::kFork));
  CHECK(log.check(asked).messages(Trust::kSuspect).size() == 2);
}

TEST_CASE("pruning the place of a checkpoint does not get a thief past it") {
  LongLog log(GENERATE(Layout::kRows, Layout::kPacked));
  log.live(1);
  log.stop();
  LongLog thief(log, log.image());
  log.wait(kDay);
  log.live(1);
  const bool is_closing = GENERATE(false, true);
  if (!is_closing) {
    log.send_two();
    log.send_two();
  }
  Request asked = log.asking_of({thief.folder.store()});
  asked.checkpoints = {log.checkpoint()};

  // His periods are dated a day earlier, and the checkpoint's has many more seals.
  thief.start();
  if (!is_closing) thief.live(1);
  for (int batch = 0; batch < 10; ++batch) thief.send_two();
  thief.live(4);
  thief.prune();
  CHECK(log.check(asked).has(is_closing ? Fault::kFork : Fault::kBadPrune));

  log.live(4);
  log.prune();
  asked.stores = {log.folder.store()};
  asked.now = log.host.wall();
  CHECK(log.check(asked).outcome() == "intact");
}

}  // namespace ratchetlog::test
