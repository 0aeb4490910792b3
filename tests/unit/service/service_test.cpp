#include <fcntl.h>

#include "daemon/service/diagnostics.hpp"
#include "daemon/service/exposition.hpp"
#include "daemon/service/rate_meter.hpp"
#include "schema/base/whole_file.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

struct SteppedClock : Clock {
  Micros time = 0;
  Micros since_boot() const override { return time; }
};

TEST_CASE("warnings that come back as input and cause more warnings die out") {
  std::array<int, 2> ends{};
  REQUIRE(pipe2(ends.data(), O_NONBLOCK) == 0);
  const Descriptor journal(ends[0]);
  const Descriptor output(ends[1]);
  SteppedClock clock;
  Diagnostics diagnostics(clock, output.get());
  const auto printed_for = [&](const Event& event) {
    clock.time += kMinute;
    diagnostics.print(event);
    std::string text(4096, '\0');
    text.resize(
        static_cast<std::size_t>(std::max<ssize_t>(read(journal.get(), text.data(), text.size()), 0)));
    return text;
  };

  const Event dropped = Event::dropped(1, "sender not allowed");
  for (int turn = 1; turn < Diagnostics::kBurst; ++turn)
    CHECK_THAT(printed_for(dropped), mentions(dropped.text));
  CHECK_THAT(printed_for(dropped), mentions("more 'dropped' warnings go only into the sealed log"));
  for (int turn = 0; turn < 100; ++turn) REQUIRE(printed_for(dropped).empty());

  CHECK_THAT(printed_for(Event::warning("other", "two\nlines")), mentions("two\\nlines\n"));
  CHECK(printed_for({"started", "no warning"}).empty());
  clock.time += Diagnostics::kCalm;
  CHECK_THAT(printed_for(dropped), mentions(dropped.text));
}

TEST_CASE("the rate is that of the last minute") {
  RateMeter meter(0, 1000);
  CHECK(meter.per_second(kSecond) == 0);
  meter.note(5 * kSecond, 1100);
  CHECK(meter.per_second(10 * kSecond) == 10);
  meter.note(2 * kMinute, 1400);
  meter.note(2 * kMinute + 1, 1700);
  CHECK(meter.per_second(2 * kMinute + kSecond) == 10);
  CHECK(meter.per_second(4 * kMinute) == 0);
}

TEST_CASE("a subsystem's status fields become metrics, and their text stays text") {
  const Status status{
      .fields = {{"witnessed_at", "Witnessed", StatusField::Instant{1500 * kMillisecond}, "a\nb"},
                 {"stamped_at", "", {}},
                 {"forked", "", true},
                 {"shipped_total", "", std::int64_t{7}},
                 {"trouble", "", std::string("\"} 0\nratchetlog_period 9\xff")}}};
  const std::string page = as_metrics(status);
  CHECK_THAT(page, mentions("\nratchetlog_witnessed_timestamp_seconds 1.500\n"));
  CHECK_THAT(page, !mentions("stamped"));
  CHECK_THAT(page, mentions("\nratchetlog_forked 1\n"));
  CHECK_THAT(page, mentions("ratchetlog_shipped_total counter\nratchetlog_shipped_total 7\n"));
  CHECK_THAT(page, mentions(R"(ratchetlog_trouble_info{value="\"} 0\\nratchetlog_period 9\\xff"} 1)"));
  CHECK_THAT(status.for_people(), mentions("\nWitnessed:   a\\nb"));
}

TEST_CASE("the status is one line of JSON, in which any text stays text") {
  const Status status{
      .name = "a\"\x1b\xff\u200b", .rate = 1.0 / 3, .fields = {{"forked", "", true}, {"error"}}};
  const std::string json = status.as_json();
  CHECK_THAT(json, mentions("{\"name\":\"a\\\"\\u001b\uFFFD\\u200b\","));
  CHECK_THAT(json, mentions(R"("rate":0.33,)"));
  CHECK_THAT(json,
             mentions(R"("listeners":[],"metrics":null,"forked":true,"error":null,"destinations":[]})"));
}

TEST_CASE("a file is written whole or not at all, and leaves no draft") {
  const ScratchFolder folder;
  const std::filesystem::path file = folder / "file";
  write_whole_file(file, "first", 0600, IfPresent::kKeep);
  write_whole_file(file, "second", 0600, IfPresent::kKeep);
  CHECK_THROWS_WITH(write_whole_file(file, "third", 0600, IfPresent::kRefuse), mentions("File exists"));
  const DiskCalls failing{.sync = [](const std::filesystem::path&) { throw Error("the disk has failed"); }};
  CHECK_THROWS(write_whole_file(file, "fourth", 0600, IfPresent::kReplace, failing));
  CHECK(file_content(file) == "first");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);

  write_whole_file(file, "last", 0600);
  CHECK(file_content(file) == "last");
}

}  // namespace
}  // namespace ratchetlog::test
