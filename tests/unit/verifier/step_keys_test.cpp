// An intruder with the period's key cannot take back a batch that is sealed.
#include <sodium.h>

#include "tests/rig/stolen_bytes.hpp"
#include "tests/rig/thief.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

// Three batches of two messages in the open period, after some idle ones.
struct BusyLog : TestLog {
  explicit BusyLog(const std::string& scheme = std::string(sign::kDefaultSpec), int idle_periods = 2)
      : TestLog({.scheme = scheme, .policy = {.min_retention = kDay}}) {
    start();
    wait(idle_periods * kMinute + kSecond);
    first_batch = sealer->head().next.number;
    for (int batch = 0; batch < 3; ++batch) {
      send_numbered(2);
      wait(kSecond);
    }
  }

  std::int64_t first_batch = 0;
};

std::int64_t seals_with_links(const TestLog& log) {
  return log.number("SELECT count(*) FROM seals WHERE extensions IS NOT NULL");
}

}  // namespace

TEST_CASE("whoever cuts the open period cannot go on without a finding") {
  BusyLog log(GENERATE("mmm(ed25519)", "isum(ed25519,4)"));
  const std::int64_t kept = GENERATE(0, 1, 2);
  const Micros now = log.host.wall();
  Thief thief(log);
  thief.cut_from(log.first_batch + kept);
  if (GENERATE(false, true)) thief.leave_out_step_links();

  SECTION("with a batch") { thief.write("forged", now); }
  SECTION("with a closing seal") { thief.close(now, now + kMinute); }
  SECTION("with a stop") { thief.close(now, std::nullopt); }
  SECTION("with a key of his own") { thief.hand_over(now); }
  SECTION("with empty periods, and perhaps a batch after them") {
    thief.imitate_idle_log();
    for (int period = 0; period < 3; ++period)
      thief.close(now, now + kMinute, [](Seal& seal) { seal.keeps_frontier = false; });
    if (GENERATE(false, true)) thief.write("forged", now);
  }
  const Checked checked = log.check();
  CHECK(checked.has(Fault::kStepKey));
  CHECK(std::ranges::count(checked.messages(Trust::kTrusted), "forged") == 0);
  CHECK(checked.report.step_protected.value().records.last == 1 + 2 * kept);
}

TEST_CASE("without a cut the same thief goes on unnoticed, so only the spent keys stop him") {
  BusyLog log;
  const Micros now = log.host.wall();
  Thief thief(log);
  thief.imitate_idle_log();
  thief.write("forged", now);
  for (int period = 0; period < 3; ++period) {
    thief.close(now, now + kMinute);
    CHECK(log.check().outcome() == "intact");
  }
}

TEST_CASE("skipping a seal number does not shed the step key, even once the period may be pruned") {
  BusyLog log;
  const Micros now = log.host.wall();
  Thief thief(log);
  thief.cut_from(log.first_batch + 2);
  thief.write("forged", now, [](Seal& seal) { ++seal.number; });
  const std::int64_t period = thief.period();
  thief.close(now, now + kMinute);
  thief.close(now, now + kMinute, [&](Seal& seal) { seal.extensions.pruned_before = period + 1; });
  log.wait(2 * kDay);
  const Checked checked = log.check();
  CHECK(checked.has(Fault::kBadSeal));
  CHECK(std::ranges::count(checked.messages(Trust::kTrusted), "forged") == 0);
}

TEST_CASE("all that the disk, the WAL and the memory hold lets a thief end the log early, but not go on") {
  BusyLog log;
  const std::set<Digest> stolen = possible_secrets(log);
  Thief thief(log);
  REQUIRE(thief.find_step_key(stolen));

  thief.cut_from(log.first_batch + 2);
  CHECK(log.check().outcome() == "truncated");
  REQUIRE(thief.prove_end(stolen));
  log.wait(kMinute);
  CHECK(log.check().outcome() == "intact");
  CHECK(log.check().report.may_be_cut_short());

  CHECK_FALSE(thief.find_step_key(stolen));
  thief.write("forged", log.host.wall());
  CHECK(log.check().outcome() == "step-key 6-6");

  // An earlier period's secret is gone, even if that period was idle.
  thief.cut_from(log.first_batch - 1);
  CHECK_FALSE(thief.prove_end(stolen));
}

TEST_CASE("a stop leaves no step key") {
  BusyLog log;
  log.stop();
  CHECK(log.image().at("secret.key.step").find_first_not_of('\0') == std::string::npos);
}

TEST_CASE("an older store that is put back under the real daemon is a discontinuity") {
  BusyLog log;
  Image earlier = log.image();
  log.send({"the trace of the break-in"});
  log.crash();
  Image stolen = log.image();
  for (const char* name : {"log.db", "log.db-wal"}) stolen[name] = earlier.at(name);
  write_image(log.folder.path, stolen);

  SECTION("if he stops there, the end is overdue") {
    CHECK(log.check().outcome() == "intact");
    CHECK_FALSE(log.check().report.extent->is_overdue);
    log.wait(kMinute);
    const Checked later = log.check();
    CHECK(later.report.extent->is_overdue);

    Request news = log.request();
    news.checkpoints = {later.report.newest.value()};
    news.scope.after_seal = news.checkpoints[0].seal.number;
    CHECK(log.check(news).report.extent->is_overdue);
  }
  SECTION("if the daemon goes on, it says so") {
    log.start();
    log.send({"afterwards"});
    const Checked checked = log.check();
    REQUIRE(checked.outcome() == "discontinuity");
    CHECK_THAT(checked.report.findings.list()[0].why, mentions("step key"));

    Request asked = log.request();
    asked.accepted = {TestLog::hash_to_accept(checked)};
    const Checked accepted = log.check(asked);
    CHECK(accepted.outcome() == "intact");
    CHECK(accepted.report.step_protected.value().records.first == 8);
  }
}

TEST_CASE("a seal whose commit failed cannot stand in for the one that took its place") {
  std::optional<Image> with_orphan;  // It outlives the log, whose host asks for it to the end.
  BusyLog log;
  // The commit is written, and its sync fails.
  log.host.before_operation = [&] {
    if (with_orphan) return true;
    const Image now = log.image();
    if (TestLog(log, now).check().messages().size() == log.sent.size()) return true;
    with_orphan = now;
    return false;
  };
  CHECK_THROWS_AS(log.send({"never stored"}), Error);
  log.send({"the trace of the break-in"});
  log.crash();

  Image stolen = log.image();
  for (const char* name : {"log.db", "log.db-wal"}) stolen[name] = with_orphan.value().at(name);
  write_image(log.folder.path, stolen);
  Thief(log).write("forged", log.host.wall());
  CHECK(log.check().has(Fault::kStepKey));
}

TEST_CASE("a closing seal whose commit failed cannot stand in for a later batch") {
  std::optional<Image> with_orphan;  // It outlives the log, whose host asks for it to the end.
  BusyLog log;
  const std::int64_t periods = log.check().report.newest->seal.next_period();
  log.host.before_operation = [&, periods] {
    if (with_orphan) return true;
    const Image now = log.image();
    if (TestLog(log, now).check().report.newest->seal.next_period() == periods) return true;
    with_orphan = now;
    return false;
  };
  CHECK_THROWS_AS(log.pacer->close_period(), Error);
  log.send({"the trace of the break-in"});

  Image stolen = log.image();
  for (const char* name : {"log.db", "log.db-wal"}) stolen[name] = with_orphan.value().at(name);
  CHECK(TestLog(log, stolen).check().outcome() == "truncated");
}

TEST_CASE("after a crash, the period that a half-written stop could precede takes no message") {
  BusyLog log;
  const std::int64_t crashed_in = log.sealer->signer().period();
  log.crash();
  log.start();
  CHECK(log.sealer->signer().period() == crashed_in + 2);
}

TEST_CASE("an idle log has links only in every 256th seal, and a start or a check finds its key") {
  BusyLog log;
  log.wait(kMinute);
  const std::int64_t before = seals_with_links(log);
  log.wait(300 * kMinute);
  CHECK(seals_with_links(log) == before + 1);
  const Checked idle = log.check();
  REQUIRE(idle.outcome() == "intact");

  SECTION("a start") {
    log.crash();
    log.start();
    log.send_numbered(1);
    CHECK(log.check().outcome() == "intact");
  }
  SECTION("a check of what follows a checkpoint, or a time") {
    Request asked = log.request();
    const Checkpoint last = idle.report.newest.value();
    if (GENERATE(false, true)) {
      asked.checkpoints = {last};
      asked.scope.after_seal = last.seal.number;
    } else {
      asked.scope.times.first = log.host.wall();
    }
    log.send({"the trace of the break-in"});
    CHECK(log.check(asked).outcome() == "intact");
    Thief thief(log);
    thief.cut_from(last.seal.number + 1);
    thief.write("forged", log.host.wall());
    CHECK(log.check(asked).has(Fault::kStepKey));
  }
}

TEST_CASE("the step key of an idle log cannot make an earlier period's secret again") {
  const StepKey key(Digest{1});
  const Bytes message = bytes_of("a closing seal");
  const sign::Secret first = key.sign_unrepeatably(message, Digest{2});
  const sign::Secret second = key.sign_unrepeatably(message, Digest{3});
  CHECK_FALSE(std::ranges::equal(first.expose().last(32), second.expose().last(32)));

  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same cases each time.
  for (int round = 0; round < 200; ++round) {
    Digest seed{};
    std::ranges::generate(seed, [&] { return static_cast<std::uint8_t>(random()); });
    const StepKey each(seed);
    const sign::Secret signature = each.sign_unrepeatably(message, seed);
    REQUIRE(crypto_sign_verify_detached(signature.expose().data(), message.data(), message.size(),
                                        each.public_key().data()) == 0);
  }
}

TEST_CASE("a start catches up with the store, however far behind a power cut leaves the step file") {
  TestLog log;
  log.start();
  const int batches = GENERATE(1, 1024, 1030);
  std::string synced = log.image().at("secret.key.step");
  for (int batch = 1; batch <= batches; ++batch) {
    log.send_numbered(1);
    if (batch == 1025) synced = log.image().at("secret.key.step");
  }
  log.crash();
  Image image = log.image();
  image["secret.key.step"] = synced;
  if (batches == 1) image["secret.key.step"].replace(GENERATE(0UL, 4096UL), 32, 32, 'x');  // A torn sector.
  write_image(log.folder.path, image);
  log.start();
  CHECK(log.check().outcome() == "intact");
}

TEST_CASE("the verdict says which records the step keys protect") {
  BusyLog log;
  const auto protected_records = [](const Checked& checked) {
    return checked.report.step_protected.value().records;
  };
  CHECK(protected_records(log.check()) == RowSpan{0, 7});
  CHECK(protected_records(log.check_after_break_in(log.host.wall() - 700 * kMillisecond)) == RowSpan{0, 7});
  CHECK(protected_records(log.check_after_break_in(log.host.wall() - 800 * kMillisecond)) == RowSpan{0, 5});
  log.crash();

  SECTION("not past a record that was changed") {
    CHECK(protected_records(log.after("UPDATE records SET priority = 0 WHERE seq = 5")) == RowSpan{0, 3});
  }
  SECTION("not across a key that was lost") {
    Request asked = log.request();
    asked.keys.push_back(log.load_key(log.rekey_afresh()));
    log.start();
    const Checked checked = log.check(asked);
    CHECK(checked.outcome() == "intact");
    CHECK(protected_records(checked).first == 8);
    CHECK_THAT(checked.report.notes.back(), mentions("Nothing proves that the log had only 8 records"));
  }
}

}  // namespace ratchetlog::test
