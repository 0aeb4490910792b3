// What a check may trust for the times at which seals reached a mirror.
#include <fstream>

#include "schema/base/codecs.hpp"
#include "tests/rig/thief.hpp"
#include "tests/unit/mirror/direct_feed.hpp"
#include "tests/unit/test.hpp"
#include "verifier/options/arrivals.hpp"

namespace ratchetlog::test {
namespace {

using Texts = std::vector<std::string>;

// A host that has shipped one message a second before the break-in, in a period that is still open.
struct BrokenHost {
  BrokenHost() {
    log.start();
    log.wait(10 * kSecond);
    first_open_seal = log.sealer->head().next.number;
    log.send({"honest"});
    feed.ship();
    log.wait(kSecond);
    break_in = log.host.wall();
    log.wait(kSecond);
  }

  void ship_backdated(bool cuts = false) {
    Thief thief(log);
    if (cuts) thief.cut_from(first_open_seal);
    thief.write("forged", break_in - kSecond);
    feed.ship(log, 0);
  }

  Checked check(bool is_own_mirror = true) const {
    Request request = feed.request();
    request.break_in.time = break_in;
    if (is_own_mirror) use_arrival_times(feed.options.out, request);
    notice_arrival_times(request);
    return log.check(request);
  }

  TestLog log;
  DirectFeed feed{log};
  std::int64_t first_open_seal = 0;
  Micros break_in = 0;
};

TEST_CASE("arrival times raise trust only on the investigator's word") {
  BrokenHost host;
  host.ship_backdated();
  const Checked unasked = host.check(false);
  CHECK(unasked.messages(Trust::kSuspect) == Texts{"honest", "forged"});
  CHECK_THAT(unasked.report.about_arrivals, mentions("pass --arrivals"));

  const Checked checked = host.check();
  CHECK(checked.outcome() == "exposed");
  CHECK(checked.messages(Trust::kTrusted) == Texts{"honest"});
  CHECK(checked.messages(Trust::kSuspect) == Texts{"forged"});
  CHECK(checked.report.trusted_by_arrival == 1);
  CHECK_THAT(checked.report.notes.back(), mentions("1 record rests on arrival"));
}

TEST_CASE("a later fork takes no trust from what had arrived, and gets none from its number") {
  BrokenHost host;
  host.ship_backdated(true);
  const Checked checked = host.check();
  CHECK(checked.has(Fault::kFork));
  CHECK(checked.messages(Trust::kTrusted) == Texts{"honest"});

  Request own_store = host.log.request();
  own_store.break_in.time = host.break_in;
  use_arrival_times(host.feed.options.out, own_store);
  CHECK(host.log.check(own_store).messages(Trust::kSuspect) == Texts{"forged"});

  SECTION("but a fork that arrived before the time given shows that time to be wrong") {
    host.break_in += 5 * kSecond;
    const Checked refuted = host.check();
    CHECK(refuted.messages(Trust::kTrusted).empty());
    CHECK_THAT(refuted.report.about_arrivals, mentions("may therefore have been earlier"));
  }
}

TEST_CASE("a mirror's clock that steps dates no arrival too early") {
  BrokenHost host;
  const bool restarts = GENERATE(false, true);
  SECTION("back") {
    host.feed.clock.offset -= kHour;
    if (restarts) host.feed.restart();
    host.ship_backdated();
    CHECK(host.check().messages(Trust::kTrusted) == Texts{"honest"});
    CHECK_THAT(host.feed.said, mentions("the clock has gone back"));
  }
  SECTION("forward, having been slow") {
    std::filesystem::remove(host.feed.options.out / ".mirror/clock");
    host.feed.clock.offset -= kHour;
    host.feed.restart();
    host.ship_backdated();
    REQUIRE(host.check().messages(Trust::kTrusted) == Texts{"honest", "forged"});
    host.feed.clock.offset += kHour;
    if (restarts) host.feed.restart();
    host.feed.core->finish_packing();
    CHECK(host.check().messages(Trust::kTrusted) == Texts{"honest"});
  }
}

TEST_CASE("a refill is a late arrival, and a duplicate changes nothing") {
  BrokenHost host;
  host.feed.ship(host.log, 0);
  CHECK(host.check().report.trusted_by_arrival == 1);
  std::filesystem::remove_all(host.feed.options.out);
  host.feed.restart();
  host.feed.ship(host.log, 0);
  CHECK(host.check().messages(Trust::kSuspect) == Texts{"honest"});
}

TEST_CASE("a damaged arrival time is not believed, and a torn one spoils no other") {
  const ScratchFolder scratch;
  const std::filesystem::path out = scratch / "out";
  const Digest log{1};
  const std::filesystem::path file = arrivals_folder_in(out) / to_hex(log) / "0";
  record_arrivals(out, log, std::array{SealArrival{7, Digest{7}, 1000}});
  std::ofstream(file, std::ios::app) << "torn";
  record_arrivals(out, log, std::array{SealArrival{8, Digest{8}, 2000}, SealArrival{70000, Digest{9}, 3000}});
  ArrivalTimes times(out);
  CHECK(times.time_of(log, 8, Digest{8}) == 2000);
  CHECK(times.time_of(log, 70000, Digest{9}) == 3000);
  CHECK(times.time_of(log, 7, Digest{7}) == 1000);
  CHECK_FALSE(times.time_of(log, 7, Digest{8}));

  const std::string whole = read_image(file.parent_path()).at("0");
  for (std::size_t place = 0; place < 32; ++place) {
    std::string damaged = whole;
    damaged[place] ^= 1;
    std::ofstream(file) << damaged;
    CHECK_FALSE(ArrivalTimes(out).time_of(log, 7, Digest{7}));
  }

  std::ofstream(forward_steps_file_in(out)) << "\xef\xbb\xbf"
                                               "1500 2500 10\r\n\r\n";
  CHECK(ArrivalTimes(out).time_of(log, 8, Digest{8}) == 2010);
  std::ofstream(forward_steps_file_in(out)) << "1500 2500 10";
  record_forward_step(out, {1500, 2500, 5});
  CHECK(ArrivalTimes(out).time_of(log, 8, Digest{8}) == 2015);
  std::ofstream(forward_steps_file_in(out)) << "1500 2500\n";
  CHECK_THROWS_WITH(ArrivalTimes(out), mentions("clock-steps: line 1 is not three numbers"));
}

}  // namespace
}  // namespace ratchetlog::test
