// What a mirror has acknowledged through its journal is never lost, and never dated too early.
#include <fstream>

#include "schema/base/saved_text.hpp"
#include "schema/store/read_only_store.hpp"
#include "tests/rig/officer.hpp"
#include "tests/unit/mirror/direct_feed.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

// zstd leaves so short and varied a text as it is.
constexpr std::string_view kJournaledText = "Qz7#kW2@vX9!pL4";

// A mirror that has acknowledged two seals which only its journal has.
struct JournalingMirror {
  JournalingMirror() {
    feed.options.most_open_logs = 4;
    feed.options.most_commits_in_flush = 0;
    feed.restart();
    log.start();
    feed.ship();
    first = log.sealer->head().next;
    log.send({std::string(kJournaledText)});
    log.send({"second"});
    log.wait(kSecond);
    arrived_at = feed.clock.wall();
    feed.ship();
    REQUIRE(feed.watched().status->seals == first.number + 2);
    REQUIRE(seals_in_store() == first.number);
    REQUIRE(files().size() == 1);
  }

  std::int64_t seals_in_store() const {
    return ReadOnlyStore(feed.store()).queries.newest_seal().value().seal.number + 1;
  }
  std::filesystem::path folder() const { return feed.options.out / ".mirror/journal"; }
  std::vector<std::filesystem::path> files() const {
    return {std::filesystem::directory_iterator(folder()), {}};
  }

  void crash_and_restart() {
    feed.core.reset();
    log.wait(kSecond);
    feed.restart();
    feed.core->flush();
  }

  void expect_all_stored() {
    CHECK(files().empty());
    const Seal seal = DirectFeed::reader_of(log).first_from(first.number).value().seal();
    CHECK(ArrivalTimes(feed.options.out).time_of(seal.log, seal.number, seal.hash()) == arrived_at);
    feed.core.reset();
    const Checked checked = feed.check();
    CHECK(checked.outcome() == "intact");
    CHECK(checked.messages() == std::vector<std::string>{std::string(kJournaledText), "second"});
  }

  const Officer officer;
  TestLog log{{.policy = {.officer = officer.key}}};
  DirectFeed feed{log};
  ChainPosition first;
  Micros arrived_at = 0;
};

TEST_CASE_METHOD(JournalingMirror, "journaled seals reach their store with their times, whatever happens") {
  SECTION("in their turn") { CHECK_FALSE(feed.core->commit_some()); }
  SECTION("at a stop") { feed.core->commit_all(); }
  SECTION("at the store's check") {
    log.wait(2 * kSecond);
    CHECK_FALSE(feed.core->check_open_stores(kSecond));
  }
  SECTION("after a crash") { crash_and_restart(); }
  SECTION("after a crash in the middle of an entry") {
    std::ofstream(files().front(), std::ios::app) << "torn";
    crash_and_restart();
    CHECK(feed.said.find("last 4 bytes are cut short") != std::string::npos);
  }
  SECTION("after the store was closed") {
    feed.core->look_again(feed.watched().identity);
    feed.core->flush();
  }
  SECTION("after a start without the log's key") {
    std::filesystem::rename(feed.options.keys / "host.key", feed.scratch / "host.key");
    crash_and_restart();
    CHECK(feed.said.find("the journal keeps 2 seals") != std::string::npos);
    std::filesystem::rename(feed.scratch / "host.key", feed.options.keys / "host.key");
    REQUIRE(feed.core->reload_keys());
    feed.core->flush();
  }
  SECTION("after a commit has failed") {
    const std::filesystem::path times = arrivals_folder_in(feed.options.out);
    std::filesystem::rename(times, feed.scratch / "times");
    std::ofstream(times) << "in the way";
    feed.core->commit_all();
    for (const bool is_mended : {false, true}) {
      CHECK(feed.watched().stall);
      CHECK(files().size() == 1);
      if (is_mended) {
        std::filesystem::remove(times);
        std::filesystem::rename(feed.scratch / "times", times);
      }
      log.wait(5 * kSecond);
      feed.core->retry_failed_stores();
    }
    CHECK_FALSE(feed.watched().stall);
  }
  expect_all_stored();
}

TEST_CASE_METHOD(JournalingMirror, "a time that was changed in the journal is not believed") {
  std::string bytes = read_small_file(files().front(), 1 << 20);
  bytes.at(sizeof(Digest) + 4) ^= 1;
  std::ofstream(files().front()) << bytes;
  crash_and_restart();
  CHECK(feed.watched().status->seals == first.number);
  arrived_at = feed.clock.wall();
  feed.ship();
  feed.core->commit_all();
  expect_all_stored();
}

TEST_CASE_METHOD(JournalingMirror, "stores are committed at once while the journal cannot be written") {
  feed.core->commit_all();
  std::filesystem::remove(folder());
  std::ofstream(folder()) << "in the way";
  log.send({"third"});
  feed.ship();
  CHECK(feed.unwritten == 0);
  CHECK(seals_in_store() == first.number + 3);
  CHECK(feed.said.find("as the journal fails") != std::string::npos);
}

TEST_CASE_METHOD(JournalingMirror,
                 "a redaction leaves nothing in the journal, and takes nothing of other logs") {
  TestLog other;
  other.start();
  std::filesystem::copy_file(other.folder.public_key(), feed.options.keys / "other.key");
  const Digest identity = feed.watched().identity;
  REQUIRE(feed.core->reload_keys());
  feed.ship(other, 0);
  const std::int64_t number = other.sealer->head().next.number;
  other.send({"of the other"});
  feed.ship(other, number);

  feed.send({identity, officer.order(log, first.seq)});
  CHECK(feed.core->counts().redactions == 1);
  REQUIRE(files().size() == 1);
  CHECK(read_small_file(files().front(), 1 << 20).find(kJournaledText) == std::string::npos);
  crash_and_restart();
  CHECK(feed.core->logs().at(other.request().keys[0]->log()).status->seals == number + 1);
}

}  // namespace
}  // namespace ratchetlog::test
