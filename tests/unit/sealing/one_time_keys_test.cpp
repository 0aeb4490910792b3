// With one-time keys, no key signs twice and every period can be closed, whatever fails and however often.
#include "schema/files/load.hpp"
#include "tests/unit/sealing/watched_keys.hpp"

namespace ratchetlog::test {
namespace {

void require_sound(const WatchedLog& log) {
  REQUIRE(log.uses().reuses == 0);
  const Checked checked = log.check();
  REQUIRE(checked.outcome() == "intact");
  const std::vector<std::string> stored = checked.messages();
  for (const std::string& flushed : log.sent) REQUIRE(std::ranges::count(stored, flushed) == 1);
}

void require_recovery(WatchedLog& log) {
  log.start();
  log.send({"afterwards"});
  require_sound(log);
}

void spend_all_but_the_last_key(WatchedLog& log) {
  while (log.keys_left() > 1) log.fail_after_signing([&] { log.pacer->close_period(); });
}

void go_to_last_period(WatchedLog& log) {
  while (log.sealer->signer().periods_left() > 0) log.pacer->close_period();
}

// Does `work`, and then recovers from a kill and from two kinds of power cut at each of its writes and syncs.
void cut_everywhere(WatchedLog& log, const std::function<void()>& work) {
  std::map<Image, std::pair<std::vector<std::string>, KeyUses>> outcomes;
  const auto cut = [&] {
    for (const Image& image : {log.host.synced_image(), log.host.torn_image(), log.image()})
      outcomes[image] = {log.sent, log.uses()};
  };
  log.host.watch(log.folder.path);
  log.host.before_operation = [&] { return cut(), true; };
  work();
  cut();
  log.mend_disk();
  CHECK(outcomes.size() > 10);
  for (const auto& [image, known] : outcomes) {
    WatchedLog survivor(log, image, known.second);
    survivor.sent = known.first;
    require_recovery(survivor);
  }
}

// The writes and syncs of the commit that `step` makes first.
int operations_in_commit(const std::function<void(WatchedLog&)>& prepare,
                         const std::function<void(WatchedLog&)>& step) {
  WatchedLog log;
  prepare(log);
  int operations = 0;
  log.host.before_operation = [&, signatures = log.uses().signatures, seal = log.sealer->head().next.number] {
    if (log.uses().signatures > signatures && log.sealer->head().next.number == seal) ++operations;
    return true;
  };
  step(log);
  log.mend_disk();
  return operations;
}

}  // namespace

TEST_CASE_METHOD(WatchedLog, "periods close before their keys run out, across trees and successors") {
  for (int batch = 0; batch < 30; ++batch) send_numbered(1);
  CHECK(check().events("rekeyed").size() == 2);

  // Even for a caller that never asks the Pacer.
  for (int batch = 0; batch < 10; ++batch) {
    sealer->note({"test", "an event"});
    sealer->seal_events();
  }
  stop();
  require_sound(*this);
  CHECK(check().events("test").size() == 10);
  CHECK(uses().by_last_keys == 0);
  CHECK(number("SELECT max(n) FROM (SELECT count(*) AS n FROM seals GROUP BY period)") == 5);
  CHECK(number("SELECT max(length(signature)) FROM seals") == 3 * 32 + 4 + 265 * 32);  // No link is repeated.
}

TEST_CASE_METHOD(WatchedLog, "a period that closes for want of keys keeps the deadline that it announced") {
  pacer->set_pace({.interval = kHour});
  for (const std::int64_t period = sealer->signer().period(); sealer->signer().period() == period;) {
    sealer->note({"test", "an event"});
    sealer->seal_events();
  }
  pacer->do_what_is_due();
  CHECK(pacer->deadline() == check().report.extent->next_due);
}

TEST_CASE_METHOD(WatchedLog, "no key signs twice after a kill or a power cut at any write") {
  const bool hands_over = GENERATE(false, true);
  if (hands_over) go_to_last_period(*this);
  cut_everywhere(*this, [&] {
    if (hands_over) return pacer->close_period();
    for (int batch = 0; batch < 3; ++batch) send_numbered(1);
    stop();
  });
}

TEST_CASE_METHOD(WatchedLog, "nor does a period's last key, wherever its closing is cut") {
  send_numbered(1);
  if (GENERATE(false, true)) go_to_last_period(*this);
  spend_all_but_the_last_key(*this);
  cut_everywhere(*this, [&] { pacer->close_period(); });
  CHECK(uses().by_last_keys == 1);
}

TEST_CASE("a commit that failed at its sync cannot come back to contradict the last key") {
  const auto prepare = [](WatchedLog& log) {
    go_to_last_period(log);
    while (log.keys_left() > 2) log.fail_after_signing([&] { log.pacer->close_period(); });
  };
  const auto close = [](WatchedLog& log) { log.pacer->close_period(); };
  WatchedLog log;
  prepare(log);
  log.fail_after_signing([&] { close(log); }, operations_in_commit(prepare, close) - 1);
  REQUIRE(WatchedLog(log, log.image(), {}).number("SELECT max(number) FROM seals") ==
          log.sealer->head().next.number);
  cut_everywhere(log, [&] { close(log); });
}

TEST_CASE("a daemon that dies after every signature can still close its period") {
  auto log = std::make_unique<WatchedLog>();
  log->send_numbered(1);
  if (GENERATE(false, true)) go_to_last_period(*log);
  const std::int64_t period = log->sealer->signer().period();
  for (int crash = 0; crash < 20; ++crash) {
    log = std::make_unique<WatchedLog>(*log, log->image(), log->uses());
    log->fail_after_signing([&] { log->start(); });
    REQUIRE(log->sealer->signer().period() == period);
  }
  CHECK(log->uses().by_last_keys > 10);
  require_recovery(*log);
  CHECK(log->check().events("recovered").size() == 1);
}

TEST_CASE_METHOD(WatchedLog, "so can one whose every commit fails, and messages then get a fresh deadline") {
  for (int failure = 0; failure < 20; ++failure) fail_after_signing([&] { send_numbered(1); });
  CHECK(uses().by_last_keys > 10);
  host.pass(30 * kSecond);
  send_numbered(1);
  CHECK(pacer->deadline() == host.wall() + pace.interval);
  stop();
  require_sound(*this);
  CHECK(check().messages() == sent);
  CHECK(number("SELECT max(deadline) FROM seals") == host.wall() + pace.interval);
}

TEST_CASE_METHOD(WatchedLog, "a disk that takes no write costs one key at most") {
  send_numbered(1);
  const std::uint64_t before = keys_left();
  host.before_operation = [] { return false; };
  for (int failure = 0; failure < 20; ++failure) CHECK_THROWS_AS(send_numbered(1), Error);
  CHECK(keys_left() >= before - 1);
  mend_disk();
}

TEST_CASE_METHOD(WatchedLog, "two failed saves in a row do not tear both copies of the key") {
  const Signer first = sealer->signer().copy();
  Signer second = first.copy();
  second.update();
  KeyFiles files(folder, host);
  const auto fail_after = [&](int operations, const Signer& signer) {
    host.before_operation = [&] { return operations-- > 0; };
    CHECK_THROWS_AS(files.install(signer), Error);
    mend_disk();
  };
  fail_after(3, second);  // Staging is a write and two syncs.
  REQUIRE_THROWS_AS(load_secret_key(folder.secret_key()), Error);
  fail_after(0, first);
  CHECK(files.load(registry).period() == second.period());
}

TEST_CASE("random failures and crashes, one upon another, cost nothing that was flushed") {
  std::mt19937 random(1);
  auto log = std::make_unique<WatchedLog>();
  Image left = log->image();
  for (int life = 0; life < 100; ++life) {
    CAPTURE(life);
    log = std::make_unique<WatchedLog>(*log, left, log->uses());
    log->host.watch(log->folder.path);
    // Most lives end in their first commit, which drives periods to their last key.
    const bool is_short = life % 10 != 0;
    auto lifetime = static_cast<int>(random() % (is_short ? 8 : 600));
    log->host.before_operation = [&, before = log->uses().signatures] {
      const bool is_ageing = !is_short || log->uses().signatures > before;
      if (is_ageing && lifetime-- == 0) left = random() % 2 == 0 ? log->host.torn_image() : log->image();
      return lifetime >= 0 && random() % 50 != 0;
    };
    const auto is_alive = [&] { return lifetime >= 0; };
    for (bool started = false; is_alive(); log->host.pass(kMillisecond)) {
      try {
        if (started) {
          log->send({fmt::format("message {}", random())});
        } else {
          log->pacer ? log->pacer->start() : log->start();
          started = true;
        }
      } catch (const UnusableKey&) {
        throw;
      } catch (const Error&) {
        continue;
      }
    }
    log->mend_disk();
  }
  WatchedLog last(*log, left, log->uses());
  require_recovery(last);
  CHECK(last.sent.size() > 10);
  CHECK(last.uses().by_last_keys > 3);
}

TEST_CASE_METHOD(WatchedLog, "a copy of the key from earlier in its period signs nothing") {
  send_numbered(1);
  const Image old = image();
  send_numbered(1);
  crash();
  set_file_content(folder.secret_key(), old.at("secret.key"));
  CHECK_THROWS_WITH(start(), mentions("old copy of the key") && mentions("rekey"));
  CHECK(uses().reuses == 0);
}

TEST_CASE_METHOD(WatchedLog, "if the store is cut under a pledge, the next period reports it") {
  send_numbered(1);
  const Image old = image();
  send_numbered(1);
  spend_all_but_the_last_key(*this);
  fail_after_signing([&] { pacer->close_period(); });
  Image cut = old;
  cut["secret.key"] = image().at("secret.key");

  WatchedLog log(*this, cut, uses());
  log.start();
  log.send({"logged on"});
  CHECK(log.uses().reuses == 0);
  CHECK(log.check().outcome() == "discontinuity");
  CHECK(log.check().messages().back() == "logged on");
}

TEST_CASE("a signer refuses a key that is not saved as spent, and a scheme with too few") {
  TestHost host;
  const auto signer_of = [&](std::string_view spec) {
    return Signer({.name = "test"},
                  sign::SigningKey::generate(sign::Registry().parse(spec), random_seed(host)));
  };
  CHECK_THROWS_WITH(signer_of("fmtseq(4,2,2)"), mentions("a log needs 8 signatures in a period"));

  Signer signer = signer_of("fmtseq(4,2,3)");
  Seal seal;
  CHECK_THROWS_WITH(signer.sign(seal), mentions("saved as spent"));
  CHECK_THROWS(signer.reserve([] { throw Error("disk"); }));
  CHECK_THROWS_WITH(signer.sign(seal), mentions("saved as spent"));
  signer.reserve([] {});
  CHECK_THROWS_WITH(signer.copy().sign(seal), mentions("saved as spent"));
  CHECK_NOTHROW(signer.sign(seal));
}

}  // namespace ratchetlog::test
