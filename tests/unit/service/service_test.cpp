#include <fcntl.h>

#include "daemon/service/diagnostics.hpp"
#include "daemon/service/exposition.hpp"
#include "daemon/service/rate_meter.hpp"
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

}  // namespace
}  // namespace ratchetlog::test
