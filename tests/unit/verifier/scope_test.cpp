// Checks of part of a log: they must miss nothing in it, and read little else.
#include "schema/store/newest_checkpoint.hpp"
#include "tests/rig/thief.hpp"
#include "tests/unit/test.hpp"
#include "verifier/query/reading_order.hpp"

namespace ratchetlog::test {
namespace {

// Two messages a minute for an hour, each in a batch of its own, under two keys.
struct HourOfLog : TestLog {
  HourOfLog() {
    start();
    for (int minute = 0; minute < 60; ++minute) {
      if (minute == 20) rekey("mmm(ed25519)");
      for (int half = 0; half < 2; ++half) {
        send({fmt::format("{}:{}", minute, half)});
        wait(30 * kSecond);
      }
    }
  }

  Request minute(int number) const {
    Request asked = request();
    asked.scope.times = {TestHost::kFirstMorning + number * kMinute,
                         TestHost::kFirstMorning + (number + 1) * kMinute - 1};
    return asked;
  }

  int seals_read(const Request& asked) const {
    int count = 0;
    verify(asked, registry, {}, [&](const Seal&) { ++count; });
    return count;
  }

  static std::string seal_of(const char* text) {
    return fmt::format(
        "count > 0 AND first_seq = (SELECT seq FROM records WHERE CAST(raw AS TEXT) LIKE '% {}%')", text);
  }

  using Texts = std::vector<std::string>;
};

}  // namespace

TEST_CASE_METHOD(HourOfLog, "a window or a range of records reads few seals") {
  CHECK(check(minute(40)).outcome() == "intact");
  CHECK(check(minute(40)).messages() == Texts{"40:0", "40:1"});
  CHECK(seals_read(request()) > 180);
  CHECK(seals_read(minute(40)) < 12);

  Request one = request();
  one.scope.seqs = RowSpan::only(check(minute(40)).entries.at(0).seq);
  CHECK(check(one).messages() == Texts{"40:0"});
  CHECK(seals_read(one) < 6);
}

TEST_CASE_METHOD(HourOfLog,
                 "a window misses nothing after the clock stepped back, or a batch was sealed late") {
  host.set_wall(TestHost::kFirstMorning + 40 * kMinute);
  send({"again"});
  wait(10 * kMinute);
  Batch late;
  late.records.push_back(full_record("late", TestHost::kFirstMorning + 40 * kMinute, late.arena));
  pacer->seal_some(late);
  wait(10 * kMinute);
  CHECK(check().outcome() == "intact");
  CHECK(check(minute(40)).messages() == Texts{"40:0", "40:1", "again", "late"});
  CHECK(seals_read(minute(40)) < 35);  // The twenty idle ones are among them.
}

TEST_CASE_METHOD(HourOfLog,
                 "a window finds tampering inside it, however the seals were doctored to hide it") {
  stop();
  const std::string inside = seal_of("40:1");
  const std::string statements = GENERATE_COPY(
      "DELETE FROM seals WHERE " + inside,
      "DELETE FROM records WHERE seq = (SELECT first_seq FROM seals WHERE " + inside + ")",
      "UPDATE records SET received_at = 5 WHERE seq = (SELECT first_seq FROM seals WHERE " + inside + ")",
      "UPDATE seals SET earliest = 5, latest = 5 WHERE " + inside,
      std::string("UPDATE seals SET sealed_at = 5 WHERE number > 10"),
      "UPDATE seals SET sealed_at = 1 << 60 WHERE number BETWEEN 10 AND (SELECT number FROM seals WHERE " +
          inside + ")");
  CAPTURE(statements);
  sql(statements);
  CHECK(check(minute(40)).report.verdict() == Verdict::kTampered);
}

TEST_CASE_METHOD(HourOfLog, "tampering outside a range is not that range's") {
  stop();
  sql("UPDATE records SET priority = 0 WHERE seq = 30");
  CHECK(check(minute(40)).outcome() == "intact");
  Request asked = request();
  asked.scope.seqs = {31, 50};
  CHECK(check(asked).outcome() == "intact");
  asked.scope.seqs = {30, 50};
  CHECK(check(asked).outcome() == "altered 30-30");
}

TEST_CASE_METHOD(HourOfLog, "a thief whose seals lie about their run is found out") {
  const Micros break_in = host.wall();
  Thief thief(*this);
  thief.pretend_clock_never_stepped();
  thief.close(TestHost::kFirstMorning, TestHost::kFirstMorning + kMinute);
  CHECK(check().has(Fault::kBadSeal));

  Request asked = minute(40);
  asked.break_in.time = break_in;
  CHECK(check(asked).messages(Trust::kTrusted) == Texts{"40:0", "40:1"});
  CHECK(check(asked).has(Fault::kBadSeal));
}

TEST_CASE_METHOD(HourOfLog,
                 "a check since a checkpoint reads what is new, and notices a fork or a young prune") {
  Request asked = request();
  asked.scope.after_seal = asked.checkpoints.emplace_back(newest_checkpoint(folder.store())).seal.number;
  send({"new"});
  CHECK(check(asked).outcome() == "intact");
  CHECK(check(asked).messages() == Texts{"new"});
  CHECK(seals_read(asked) == 3);

  Thief thief(*this);
  SECTION("a fork") {
    thief.cut_from(*asked.scope.after_seal);
    thief.write("forged", host.wall());
    CHECK(check(asked).has(Fault::kFork));
  }
  SECTION("a history made up anew, dated long ago and pruned") {
    thief.cut_from(2);
    const Micros long_ago = host.wall() - 400 * kDay;
    for (int period = 0; period < 100; ++period) {
      thief.write("forged", long_ago);
      thief.write("forged", long_ago);
      thief.close(long_ago, long_ago + kMinute);
    }
    thief.prune_before(thief.period(), host.wall());
    CHECK(check(asked).report.verdict() == Verdict::kTampered);
  }
  SECTION("a prune") {
    asked.now = TestHost::kFirstMorning + 90 * kDay + 10 * kMinute;
    thief.prune_before(30, host.wall());
    CHECK(check(asked).has(Fault::kBadPrune));
  }
}

TEST_CASE_METHOD(HourOfLog,
                 "records that a thief put in the place of old ones are found out by their numbers") {
  Request asked = request();
  asked.scope.seqs = {30, 31};
  Thief thief(*this);
  thief.cut_from(number("SELECT min(number) FROM seals WHERE period = 25"));
  SECTION("with the daemon itself") {
    start();
    for (int batch = 0; batch < 30; ++batch) send({"forged"});
    asked.scope.seqs = {70, 71};
    CHECK(check(asked).has(Fault::kDiscontinuity));
  }
  SECTION("with his own tools, once the break-in is known") {
    asked.break_in.period = thief.period();
    for (int batch = 0; batch < 30; ++batch) thief.write("forged", host.wall());
    CHECK(check(asked).has(Fault::kPeriodGap));
  }
}

TEST_CASE_METHOD(HourOfLog, "reading backwards gives the same entries, and stops when it has enough") {
  stop();
  const auto backwards = [&](const Request& asked, std::int64_t limit) {
    Verification verification(asked, registry);
    Texts texts;
    read_backwards(
        verification, asked.scope, limit,
        [&](const Scope& stretch, const FoundSink& keep) {
          verification.check(stretch, [&](const Entry& entry) {
            if (entry.record.transport != Transport::kSelf) keep({entry});
          });
        },
        [&](const FoundEntry& entry) { texts.emplace_back(entry.record.text(entry.record.message)); });
    return std::pair(texts, verification.report());
  };
  CHECK(backwards(request(), 1000).first == Texts(sent.rbegin(), sent.rend()));
  CHECK(backwards(request(), 1000).second.verdict() == Verdict::kIntact);
  CHECK(backwards(minute(40), 1000).first == Texts{"40:1", "40:0"});
  CHECK(backwards(request(), 3).second.records() < 20);

  const std::string statements = GENERATE(
      "DELETE FROM records WHERE seq < 5", "DELETE FROM records WHERE seq > 100", "DELETE FROM records",
      "DELETE FROM seals WHERE number BETWEEN 50 AND 90", "UPDATE records SET seq = 1 << 50 WHERE seq = 70");
  CAPTURE(statements);
  sql(statements);
  CHECK(backwards(request(), 1000).second.verdict() == Verdict::kTampered);
  Request range = request();
  range.scope.seqs = {3, 500};
  CHECK(backwards(range, 1000).second.verdict() == Verdict::kTampered);
}

}  // namespace ratchetlog::test
