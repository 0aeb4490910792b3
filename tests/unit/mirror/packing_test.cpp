// A mirror's segments and its retention.
#include <fcntl.h>

#include <fstream>

#include "schema/source/stored_tree.hpp"
#include "schema/store/open_source.hpp"
#include "schema/store/read_only_store.hpp"
#include "tests/rig/officer.hpp"
#include "tests/rig/thief.hpp"
#include "tests/unit/mirror/direct_feed.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

namespace fs = std::filesystem;

// Packs what is ten minutes old.
struct PackingMirror {
  explicit PackingMirror(const Policy& policy = {}) : log({.policy = policy}) {
    log.pace.interval = 5 * kMinute;
    feed.options.keeping.pack_after = 10 * kMinute;
    feed.restart();
    log.start();
  }

  // Two messages every ten minutes.
  void run(int rounds, bool ships = true) {
    for (int round = 0; round < rounds; ++round) {
      log.send_numbered(2);
      if (ships) feed.ship();
      log.wait(10 * kMinute);
    }
    if (ships) feed.ship();
  }

  void pack() {
    log.wait(5 * kMinute);
    feed.core->finish_packing();
    CHECK(feed.watched().packing.failure.empty());
  }

  std::size_t segments() const {
    return fs::exists(folder()) ? stores_and_segments_below(folder()).size() : 0;
  }
  fs::path folder() const { return segments_folder_of(feed.store()); }
  std::int64_t first_in_store() const {
    return ReadOnlyStore(feed.store()).queries.oldest_seal().value().seal.number;
  }

  // After a new start, which forgets what was checked.
  std::string alarms() {
    fs::remove(feed.options.out / ".mirror" / (feed.watched().file_stem + ".whole"));
    feed.restart();
    feed.ship(log, kMaxOrdinal);
    std::string all;
    for (const std::string& alarm : feed.watched().alarms) all += alarm;
    return all;
  }

  TestLog log;
  DirectFeed feed{log};
};

TEST_CASE("a packed copy is the same log, and takes the same seals again as duplicates") {
  PackingMirror bench;
  bench.run(2);
  bench.log.rekey(sign::kDefaultSpec);
  bench.run(2);
  bench.log.stop();
  fs::copy_file(bench.log.rekey_afresh(), bench.feed.options.keys / "fresh.key");
  bench.feed.core->reload_keys();
  bench.log.start();
  bench.run(4);
  const Checked before = bench.feed.check();
  REQUIRE(before.outcome() == "intact");

  bench.pack();
  CHECK(bench.segments() >= 5);
  CHECK(bench.first_in_store() > 0);
  const Checked after = bench.feed.check();
  CHECK(after.outcome() == "intact");
  CHECK(after.entries == before.entries);
  CHECK(bench.alarms().empty());
  for (const fs::path& file : bench.feed.request().stores) {
    Request alone = bench.feed.request();
    alone.stores = {file};
    alone.is_up_to_date = false;
    CHECK(bench.log.check(alone).outcome() == "intact");
  }

  if (GENERATE(false, true)) fs::remove_all(arrivals_folder_in(bench.feed.options.out));
  bench.feed.ship(bench.log, 0, bench.feed.watched().status->seals);
  CHECK(bench.feed.refused(mirror::Refusal::kDuplicate) == bench.feed.watched().status->seals);
  CHECK(bench.feed.core->counts().seals == 0);
  bench.run(1);
  CHECK(bench.feed.check().outcome() == "intact");
}

TEST_CASE("a store's first record can be proved after packing has emptied the store") {
  PackingMirror bench;
  bench.run(2);
  bench.log.stop();
  bench.feed.ship();
  bench.log.wait(kHour);
  bench.pack();
  REQUIRE_FALSE(ReadOnlyStore(bench.feed.store()).queries.first_seq());
  bench.log.start();
  bench.run(4);
  for (int round = 0; round < 2; ++round) {
    {
      ReadOnlyStore store(bench.feed.store());
      const Seal first = store.queries.seal_holding(store.queries.first_seq().value()).value().seal;
      CHECK(frontier_before_batch(store.queries, first));
      CHECK_NOTHROW(check_proof(Proof::of(store.queries, first.first_seq), bench.log.request().keys,
                                bench.log.registry));
    }
    bench.run(2);
    bench.log.send_numbered(1);
    bench.feed.ship();
    bench.pack();
  }
}

TEST_CASE("a fork is seen against packed history, and against what has expired") {
  PackingMirror bench({.min_retention = 0});
  const bool expires = GENERATE(false, true);
  if (expires) bench.feed.options.keeping.retention = 40 * kMinute;
  bench.feed.restart();
  bench.run(7);
  bench.pack();
  REQUIRE(bench.first_in_store() > 3);
  REQUIRE((bench.feed.core->counts().segments_expired > 0) == expires);
  Thief thief(bench.log);
  thief.cut_from(3);
  thief.write("forged", bench.log.host.wall());
  bench.feed.ship(bench.log, 0);
  CHECK(bench.feed.watched().status->forks == 1);
  CHECK(bench.feed.check().report.verdict() == Verdict::kTampered);
}

TEST_CASE("packing stops at a gap, and goes on when that is filled") {
  PackingMirror bench;
  bench.run(6, false);
  bench.feed.ship(bench.log, 0, 6);
  bench.feed.ship(bench.log, 8);
  bench.log.wait(kHour);
  bench.pack();
  CHECK(bench.segments() == 1);
  CHECK(bench.first_in_store() <= 5);
  CHECK_THAT(bench.alarms(), mentions("seals 6 to 7 have not come"));

  bench.feed.ship(bench.log, 6);
  bench.log.wait(kHour);
  bench.pack();
  CHECK(bench.first_in_store() > 8);
  CHECK(bench.feed.check().outcome() == "intact");
}

TEST_CASE("what a host pruned before it came is packed as the hole that it is") {
  PackingMirror bench({.min_retention = 0});
  bench.run(6, false);
  std::vector<wire::Parcel> unpruned;
  {
    wire::ParcelReader reader = DirectFeed::reader_of(bench.log);
    for (std::int64_t number = 5;; ++number) {
      auto parcel = reader.first_from(number);
      if (!parcel) break;
      unpruned.push_back(*std::move(parcel));
    }
  }
  {
    Thief host(bench.log);
    host.prune_before(host.period() - 3, bench.log.host.wall());
    host.close(bench.log.host.wall(), std::nullopt);
  }
  bench.feed.ship(bench.log, 0, 5);
  bench.log.wait(kHour);
  bench.feed.ship(bench.log, 5);
  const Checked before = bench.feed.check();
  REQUIRE(before.outcome() == "intact");
  bench.pack();
  REQUIRE(bench.segments() == 1);
  CHECK(bench.feed.check().outcome() == "intact");
  CHECK(bench.feed.check().entries == before.entries);
  CHECK(bench.alarms().empty());

  bench.log.wait(kHour);
  bench.pack();
  for (const wire::Parcel& parcel : unpruned) bench.feed.add(parcel);
  bench.feed.core->flush();
  CHECK(bench.feed.refused(mirror::Refusal::kMisplaced) > 0);
  CHECK(bench.feed.said.find("was packed while it was missing") != std::string::npos);
}

TEST_CASE("nothing leaves a store that has a reader, and a crash before it does loses nothing") {
  PackingMirror bench;
  bench.run(5);
  const Checked before = bench.feed.check();
  {
    const Descriptor reader(open(readers_file_in(bench.feed.options.out).c_str(), O_RDONLY));
    struct flock everything {};
    everything.l_type = F_RDLCK;
    REQUIRE(fcntl(reader.get(), F_OFD_SETLK, &everything) == 0);
    bench.pack();
    CHECK(bench.segments() > 0);
    CHECK(bench.first_in_store() == 0);
    CHECK(bench.feed.check().entries == before.entries);
  }
  SECTION("a segment that is gone keeps its seals in the store") {
    const std::set<fs::path> segments = stores_and_segments_below(bench.folder());
    REQUIRE(segments.size() >= 3);
    fs::remove(*std::next(segments.begin(), GENERATE(0, 1, 2)));
    bench.log.wait(5 * kMinute);
    bench.feed.core->finish_packing();
    CHECK_THAT(bench.feed.said, mentions("no segment has it"));
  }
  SECTION("the note of what is packed was not written") {
    fs::remove(bench.folder() / ".packed-before");
    std::ofstream(bench.folder() / ".draft") << "half a segment";
    CHECK(bench.alarms().empty());
    bench.pack();
    CHECK(bench.first_in_store() > 0);
    CHECK_FALSE(fs::exists(bench.folder() / ".draft"));
  }
  CHECK(bench.feed.check().outcome() == "intact");
  CHECK(bench.feed.check().entries == before.entries);
}

TEST_CASE("only a store that is named as a mirror's stands for the folder beside it") {
  const ScratchFolder scratch;
  const auto files_for = [&](const char* name) {
    const fs::path store = scratch / name;
    fs::create_directory(segments_folder_of(store));
    std::ofstream(segments_folder_of(store) / "000000000000.seg") << "planted";
    return expand_folders(std::array{store.string()}).size();
  };
  CHECK(files_for("web1-3f2a9c0d1e4b5a67.db") == 2);
  CHECK(files_for("web1-3f2a9c0d1e4b5a67.fork-2.db") == 2);
  CHECK(files_for("log.db") == 1);
  CHECK(files_for("web1-2026.db") == 1);
}

TEST_CASE("a redaction reaches a segment") {
  const Officer officer;
  PackingMirror bench({.officer = officer.key});
  const std::int64_t seq = bench.log.sealer->head().next.seq;
  bench.run(5);
  bench.pack();
  bench.log.stop();
  bench.feed.send({bench.feed.watched().identity, officer.order(bench.log, seq)});
  CHECK(bench.feed.core->counts().redactions == 1);
  const Checked checked = bench.feed.check();
  CHECK(checked.outcome() == "intact");
  CHECK(checked.report.redacted == 1);
  CHECK(checked.entries.at(static_cast<std::size_t>(seq)).text.empty());
}

TEST_CASE("a segment expires by its arrival, and by no wrong clock") {
  PackingMirror bench({.min_retention = 3 * kHour});
  mirror::KeepingOptions& keeping = bench.feed.options.keeping;
  keeping.retention = kHour;
  keeping.ignores_pinned_retention = GENERATE(false, true);
  const Micros kept_for = keeping.ignores_pinned_retention ? kHour : 3 * kHour;
  bench.feed.restart();
  const auto expired = [&] { return bench.feed.core->counts().segments_expired; };

  // The host dates all of it long before it arrives.
  bench.run(3, false);
  bench.log.stop();
  bench.log.wait(kDay);
  bench.feed.ship(bench.log, 0);
  bench.log.wait(kept_for - 20 * kMinute);
  bench.pack();
  REQUIRE(bench.segments() == 1);
  CHECK((bench.feed.said.find("its key pins") == std::string::npos) == keeping.ignores_pinned_retention);

  SECTION("the mirror's clock is a year ahead after a reboot") {
    // The note begins with the id of the boot.
    std::fstream(bench.feed.options.out / ".mirror/clock", std::ios::in | std::ios::out) << 'x';
    bench.feed.clock.offset += 365 * kDay;
    CHECK(bench.alarms().find("have not come") == std::string::npos);
    bench.pack();
    CHECK(expired() == 0);
  }
  SECTION("the time has come") {
    bench.log.wait(20 * kMinute);
    bench.pack();
    CHECK(expired() == 1);
    CHECK(bench.segments() == 0);
    CHECK(bench.feed.check().outcome() == "intact");
    CHECK(bench.alarms().empty());
    bench.feed.ship(bench.log, 0);
    CHECK(bench.feed.core->counts().seals == 0);
  }
}

TEST_CASE("what release 1.0.0 stored is kept for a whole retention from when it is packed") {
  PackingMirror bench({.min_retention = 0});
  bench.run(3);
  bench.log.stop();
  bench.feed.ship();
  bench.log.wait(kDay);
  fs::remove_all(arrivals_folder_in(bench.feed.options.out));
  bench.feed.options.keeping.retention = kHour;
  bench.alarms();
  bench.pack();
  CHECK(bench.segments() >= 2);
  CHECK(bench.feed.check().report.starts_at_beginning);
  bench.log.wait(kHour);
  bench.pack();
  CHECK(bench.segments() == 0);
}

TEST_CASE("a step-key finding keeps a log from being packed until it is accepted") {
  PackingMirror bench;
  bench.run(1);
  bench.log.send_numbered(1);
  {
    Thief old_release(bench.log);
    old_release.leave_out_step_links();
    old_release.write("carried on", bench.log.host.wall());
    old_release.close(bench.log.host.wall(), std::nullopt);
  }
  bench.feed.ship();
  bench.log.wait(kHour);
  bench.pack();
  CHECK(bench.segments() == 0);
  const std::string alarm = bench.alarms();
  REQUIRE_THAT(alarm, Catch::Matchers::StartsWith("step-key"));

  bench.feed.options.keeping.accepted =
      mirror::KeepingOptions::of({.accepted = {alarm.substr(alarm.find("--accept ") + 9, 64)}}).accepted;
  CHECK(bench.alarms().empty());
  bench.pack();
  CHECK(bench.segments() > 0);
}

}  // namespace
}  // namespace ratchetlog::test
