// The disk fails or loses power at every write and sync of a start, a commit, a key update, a rekey and a
// stop.
#include <ratchetlog/sign/passphrase.hpp>

#include "tests/rig/test_log.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

std::vector<std::function<void()>> whole_life(TestLog& log) {
  return {
      [&] { log.start(); },
      [&] { log.send_numbered(2); },
      [&] { log.pacer->close_period(); },
      [&] { log.rekey("isum(ed25519,4)"); },
      [&] { log.send_numbered(1); },
      [&] { log.stop(); },
  };
}

void check_recovery(TestLog& log, const std::vector<std::string>& flushed) {
  const Checked found = log.check();
  REQUIRE(found.outcome() == "intact");
  const std::vector<std::string> messages = found.messages();
  REQUIRE(messages.size() >= flushed.size());
  REQUIRE(std::ranges::equal(flushed, std::span(messages).first(flushed.size())));

  log.start();
  log.send({"afterwards"});
  log.crash();
  const Checked healed = log.check();
  REQUIRE(healed.outcome() == "intact");
  REQUIRE(healed.messages().size() == messages.size() + 1);
  REQUIRE(healed.events("recovered").size() ==
          found.events("recovered").size() + (found.report.extent->stopped ? 0 : 1));
}

// Records what the folder would hold after a power cut before each operation, with what was flushed by then.
class PowerCuts {
 public:
  explicit PowerCuts(TestLog& log) : log_(log) {
    log.host.watch(log.folder.path);
    log.host.before_operation = [this] { return cut(); };
  }

  bool cut() {
    for (const Image& image : {log_.host.synced_image(), log_.host.torn_image(), log_.image()})
      outcomes_[image] = log_.sent;
    return true;
  }

  void check_each(const std::function<void(TestLog&, const std::vector<std::string>&)>& check) {
    cut();
    log_.host.before_operation = [] { return true; };
    CHECK(outcomes_.size() > 5);
    for (const auto& [image, flushed] : outcomes_) {
      TestLog survivor(log_, image);
      survivor.folder.passphrase = log_.folder.passphrase;
      check(survivor, flushed);
    }
  }

 private:
  TestLog& log_;
  std::map<Image, std::vector<std::string>> outcomes_;
};

// One for all tests, so that it is stretched only once.
sign::PassphrasePtr test_passphrase() {
  static const auto passphrase = std::make_shared<sign::Passphrase>(bytes_of("a passphrase"));
  return passphrase;
}

}  // namespace

TEST_CASE("after a power cut at any moment the log verifies, holds what was flushed, and goes on") {
  TestLog log({.scheme = "isum(ed25519,3)"});
  PowerCuts cuts(log);
  for (const auto& step : whole_life(log)) {
    step();
    cuts.cut();
  }
  cuts.check_each(check_recovery);
}

TEST_CASE("a power cut while the keys of a crashed log are encrypted, or later, loses nothing") {
  TestLog log({.scheme = "isum(ed25519,3)"});
  log.start();
  log.send_numbered(1);
  log.crash();
  log.folder.passphrase = test_passphrase();
  PowerCuts cuts(log);
  log.start();
  log.send_numbered(1);
  log.rekey("isum(ed25519,4)");
  cuts.check_each(check_recovery);
  for (const char* name : {"secret.key", "secret.key.step"})
    CHECK_THAT(log.image().at(name), mentions("ratchetlog encrypted 1"));
}

TEST_CASE("a second power cut, while a start heals a torn key file, loses nothing either") {
  // Never encrypted, always, or from the second start on.
  const auto [before, after] =
      GENERATE(std::pair(false, false), std::pair(true, true), std::pair(false, true));
  TestLog original({.scheme = "isum(ed25519,3)"});
  if (before) original.folder.passphrase = test_passphrase();
  original.start();
  original.send_numbered(2);
  std::optional<Image> torn;
  original.host.before_operation = [&] {
    const Image now = original.image();
    if (!torn && now.at("secret.key.next").starts_with("ratchetlog")) torn = now;
    return true;
  };
  original.pacer->close_period();
  original.host.before_operation = [] { return true; };
  torn.value().at("secret.key").replace(100, 50, 50, 'x');

  TestLog log(original, *torn);
  if (after) log.folder.passphrase = test_passphrase();
  PowerCuts cuts(log);
  log.start();
  cuts.check_each([](TestLog& survivor, const std::vector<std::string>& flushed) {
    survivor.start();
    REQUIRE(survivor.check().outcome() == "intact");
    REQUIRE(survivor.check().messages() == flushed);
  });
}

TEST_CASE("a power cut while a fresh key is installed leaves the old key or the new") {
  TestLog log;
  log.start();
  log.send_numbered(2);
  log.crash();
  PowerCuts cuts(log);
  const LogKeyPtr fresh = log.load_key(log.rekey_afresh());
  cuts.check_each([&](TestLog& survivor, const std::vector<std::string>& flushed) {
    survivor.start();
    Request asked = survivor.request();
    if (survivor.sealer->signer().identity() == fresh->identity()) asked.keys.push_back(fresh);
    REQUIRE(survivor.check(asked).outcome() == "intact");
    REQUIRE(survivor.check(asked).messages() == flushed);
  });
}

TEST_CASE(
    "an I/O error at any write or sync stores nothing unsigned, and the log goes on once it has passed") {
  const TestLog original({.scheme = "isum(ed25519,3)"});
  int failures = 0;
  for (int failing = 0;; ++failing) {
    CAPTURE(failing);
    TestLog log(original, original.image());
    int operation = 0;
    log.host.before_operation = [&] { return operation++ != failing; };
    for (const auto& step : whole_life(log)) {
      try {
        step();
      } catch (const Error&) {
        ++failures;
        REQUIRE(TestLog(log, log.image()).check().outcome() == "intact");
        step();
      }
    }
    const Checked checked = log.check();
    REQUIRE(checked.outcome() == "intact");
    REQUIRE(checked.messages() == log.sent);
    if (operation <= failing) break;
  }
  CHECK(failures > 100);
}

}  // namespace ratchetlog::test
