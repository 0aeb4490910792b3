// An intruder with the key.
#include "tests/rig/thief.hpp"

#include "schema/store/newest_checkpoint.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

// Broken into half a minute into period 5, with two messages in each of periods 2 to 5.
struct BurgledLog : TestLog {
  BurgledLog() : TestLog({.policy = {.min_retention = kDay}}) {
    start();
    for (int period = 2; period <= 5; ++period) {
      wait(period == 2 ? kSecond : kMinute);
      send_numbered(2);
    }
    wait(30 * kSecond);
    break_in = host.wall();
    before = break_in - 10 * kMinute;
    checkpoint = newest_checkpoint(folder.store());
    thief.emplace(*this);
  }

  std::int64_t first_seal_of(int period) const {
    return number(fmt::format("SELECT min(number) FROM seals WHERE period = {}", period));
  }

  // The promise, under each way of saying when it happened.
  Checked check_that_nothing_forged_is_trusted() const {
    Request by_period = request();
    by_period.break_in.period = 5;
    Checked by_time = check_after_break_in(break_in);
    for (const Checked& checked : {by_time, check(by_period)}) {
      CHECK(checked.report.verdict() != Verdict::kIntact);
      CHECK(std::ranges::count(checked.messages(), "forged") > 0);
      CHECK(std::ranges::count(checked.messages(Trust::kTrusted), "forged") == 0);
    }
    return by_time;
  }

  std::vector<std::string> earlier_messages() const { return {sent.begin(), sent.begin() + 6}; }

  Micros break_in;
  Micros before;
  Checkpoint checkpoint;
  std::optional<Thief> thief;
};

}  // namespace

TEST_CASE_METHOD(BurgledLog, "entries are flagged by where they stand to the break-in") {
  REQUIRE(thief->period() == 5);
  thief->write("forged", break_in + kSecond);
  const Checked checked = check_that_nothing_forged_is_trusted();
  CHECK(checked.outcome() == "exposed");
  CHECK(checked.messages(Trust::kTrusted) == earlier_messages());
  CHECK(checked.messages(Trust::kSuspect) == std::vector<std::string>{"message 6", "message 7"});
  CHECK(checked.messages(Trust::kPostCompromise) == std::vector<std::string>{"forged"});
}

TEST_CASE_METHOD(BurgledLog, "backdating and closing periods early gain no trust") {
  for (int period = 0; period < 4; ++period) {
    thief->write("forged", before);
    thief->close(before, before + 1);
  }
  const Checked checked = check_that_nothing_forged_is_trusted();
  CHECK(checked.outcome() == "exposed");
  CHECK(checked.messages(Trust::kTrusted) == earlier_messages());
}

TEST_CASE_METHOD(BurgledLog, "a faked stop sheds no deadline") {
  thief->close(before, std::nullopt);
  thief->close(before, before + 1);
  thief->write("forged", before);
  thief->close(before, before + 1);
  CHECK(check_that_nothing_forged_is_trusted().outcome() == "exposed");
}

TEST_CASE_METHOD(BurgledLog, "messages in a period without a deadline are a finding") {
  thief->close(before, std::nullopt);
  thief->write("forged", before);
  check_that_nothing_forged_is_trusted();
  CHECK(check().outcome() == "bad-seal 10-10");
}

TEST_CASE_METHOD(BurgledLog,
                 "cutting into an earlier period and carrying on shows without any break-in time") {
  const std::int64_t cut = GENERATE(range(0, 10));
  REQUIRE(cut < first_seal_of(5));
  thief->cut_from(cut);
  thief->write("forged", before);
  thief->close(before, before + 1);
  check_that_nothing_forged_is_trusted();
  const Checked checked = check();
  CHECK(checked.has(Fault::kPeriodGap));
  CHECK(checked.messages(Trust::kSuspect) == std::vector<std::string>{"forged"});
}

TEST_CASE_METHOD(BurgledLog, "history signed anew in later periods is not trusted") {
  thief->cut_from(0);
  thief->close(before, before + kMinute);
  for (const std::string& text : {sent[0], sent[1], std::string("forged")}) {
    thief->write(text, before);
    thief->close(before, before + kMinute);
  }
  CHECK(check_that_nothing_forged_is_trusted().messages(Trust::kTrusted).empty());
  CHECK(check().outcome() == "period-gap");
  CHECK(check().messages(Trust::kTrusted).empty());

  Request partial = request();
  partial.partial = true;
  CHECK(check(partial).outcome() == "period-gap");
}

TEST_CASE_METHOD(BurgledLog, "one seal planted in old history does not blind the verifier to the rest") {
  const TestLog honest(*this, image());
  thief->cut_from(first_seal_of(3));
  thief->write("forged", before);
  sql(
      fmt::format("ATTACH '{}' AS honest; INSERT OR IGNORE INTO seals SELECT * FROM honest.seals;"
                  "INSERT OR IGNORE INTO key_paths SELECT * FROM honest.key_paths;"
                  "INSERT OR IGNORE INTO records SELECT * FROM honest.records",
                  honest.folder.store().string()));
  check_that_nothing_forged_is_trusted();
  CHECK(check().has(Fault::kPeriodGap));
  Request asked = request();
  asked.break_in.period = 5;
  CHECK(check(asked).messages(Trust::kTrusted) ==
        std::vector<std::string>{sent[0], sent[1], sent[4], sent[5]});
  // Whoever had an older key could have planted it to cover a rewrite.
  CHECK(check().messages(Trust::kTrusted).empty());
}

TEST_CASE_METHOD(BurgledLog,
                 "accepting the discontinuity that he left behind vouches for nothing before it") {
  thief->write("forged", before);
  sql("UPDATE tail SET secret = NULL");
  start();
  Request asked = request();
  asked.accepted = {hash_to_accept(check())};
  asked.break_in.time = break_in;
  CHECK(check(asked).messages(Trust::kTrusted) == earlier_messages());
}

TEST_CASE_METHOD(BurgledLog, "a seal that claims an earlier period than its key's is rejected") {
  thief->cut_from(first_seal_of(4));
  thief->write("forged", before, [](Seal& seal) { seal.period = 4; });
  check_that_nothing_forged_is_trusted();
  CHECK(check().has(Fault::kBadSeal));
}

TEST_CASE_METHOD(BurgledLog, "a cut that he labels a discontinuity is still reported") {
  thief->cut_from(first_seal_of(3));
  thief->close(before, before + 1, [](Seal& seal) { seal.extensions.discontinuity = "\x1b[2Jall is well"; });
  thief->write("forged", before);
  check_that_nothing_forged_is_trusted();
  REQUIRE(check().outcome() == "discontinuity");
  CHECK_THAT(check().report.findings.list()[0].why, !mentions("\x1b"));
}

TEST_CASE_METHOD(BurgledLog, "authentic seals must still follow one another") {
  const auto outcome_of = [&](const Thief::Change& change) {
    thief->write("forged", before, change);
    check_that_nothing_forged_is_trusted();
    return check().outcome();
  };
  SECTION("the link") {
    CHECK(outcome_of([](Seal& seal) { seal.previous[0] ^= 1; }) == "fork 10-10");
  }
  SECTION("the tree") {
    CHECK(outcome_of([](Seal& seal) { seal.root[0] ^= 1; }) == "fork 10-10");
  }
  SECTION("seal numbers") {
    CHECK(outcome_of([](Seal& seal) { seal.number += 1; }) == "missing");
  }
  SECTION("record numbers") {
    CHECK_THAT(outcome_of([](Seal& seal) { seal.first_seq += 1; }), mentions("bad-seal 11-11"));
  }
  SECTION("must-understand extensions") {
    CHECK(outcome_of([](Seal& seal) { seal.extensions.unknown[0xffff] = {}; }) == "bad-seal 10-10");
  }
  SECTION("periods") {
    thief->close(before, before + 1);
    thief->skip_period();
    CHECK(outcome_of({}) == "period-gap");
  }
  SECTION("a period closes once") {
    Thief accomplice(*this);
    thief->close(before, before + 1);
    accomplice.cut_from(kMaxOrdinal);
    accomplice.write("forged", before);
    CHECK(check().outcome() == "bad-seal 10-10, truncated");
  }
}

TEST_CASE_METHOD(BurgledLog,
                 "his own successor key inherits his lack of trust, and cannot loosen the policy") {
  SECTION("the same policy") {
    thief->hand_over(before);
    thief->write("forged", before);
    thief->close(before, before + 1);
    CHECK(check_that_nothing_forged_is_trusted().outcome() == "exposed");
  }
  SECTION("a shorter retention") {
    thief->hand_over(before, [](PublicKeyFile& key) { key.policy.min_retention = 0; });
    thief->write("forged", before);
    CHECK(check().has(Fault::kWrongKey));
    CHECK(check().messages(Trust::kTampered) == std::vector<std::string>{"forged"});
  }
}

TEST_CASE_METHOD(BurgledLog, "a rewrite of the open period shows against a checkpoint") {
  thief->cut_from(first_seal_of(5));
  thief->write("forged", before);
  Request asked = request();
  asked.accepted = {newest_checkpoint(folder.store()).seal.hash()};  // As if it had no step keys.
  CHECK(check(asked).outcome() == "intact");
  asked.checkpoints = {checkpoint};
  CHECK(check(asked).outcome() == "fork 8-8");
  CHECK(check(asked).messages(Trust::kTrusted).empty());
  asked.break_in.time = break_in;
  CHECK(check(asked).messages(Trust::kTrusted) == earlier_messages());
}

TEST_CASE_METHOD(BurgledLog,
                 "a prune counts only once the pinned retention has passed, by the verifier's clock") {
  thief->prune_before(4, break_in + 400 * kDay);
  Request asked = request();
  CHECK(check(asked).outcome() == "bad-prune 0-5");

  asked.now += kDay;
  const Checked later = check(asked);
  CHECK(later.outcome() == "intact");
  CHECK(later.report.complete());
  CHECK(later.report.prunes.at(0).before_period == 4);
  CHECK(later.messages() == std::vector(sent.begin() + 4, sent.end()));

  asked.break_in.time = break_in;
  CHECK_THAT(check(asked).report.notes.back(), mentions("The last prune may be the intruder's"));
}

TEST_CASE_METHOD(BurgledLog, "a backdated closing seal does not age the periods before it") {
  thief->close(break_in - 400 * kDay, break_in);
  thief->prune_before(6, break_in);
  CHECK(check().outcome() == "bad-prune 0-9");
}

TEST_CASE_METHOD(BurgledLog, "a prune excuses neither closing seals nor later periods, and must be signed") {
  thief->prune_before(4, break_in);
  Request asked = request();
  asked.now += 2 * kDay;
  SECTION("a closing seal") {
    sql("DELETE FROM seals WHERE period = 2");
    CHECK(check(asked).has(Fault::kPeriodGap));
  }
  SECTION("a later batch") {
    sql("DELETE FROM seals WHERE period = 4 AND count > 0; DELETE FROM records WHERE seq < 8");
    CHECK(check(asked).outcome() == "missing 6-7");
  }
  SECTION("no signature") {
    sql("UPDATE seals SET signature = zeroblob(64) WHERE number = (SELECT max(number) FROM seals)");
    CHECK(check(asked).has(Fault::kBadPrune));
  }
}

}  // namespace ratchetlog::test
