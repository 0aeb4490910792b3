#include "schema/base/calendar.hpp"
#include "schema/base/duration.hpp"
#include "schema/base/typed_time.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

// In Central Europe, at 00:30 on 5 March 2026.
TypedTime typed(std::string_view text) {
  setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
  return parse_typed_time(text, *to_instant({2026, 3, 4, 23, 30}));
}

std::string read_as(std::string_view text) { return format_instant(typed(text).instant); }

}  // namespace

TEST_CASE("times are read as people type them") {
  CHECK(read_as("2026-03-04T14:00:00Z") == "2026-03-04T14:00:00.000000Z");
  CHECK(read_as("2026-03-04t14:00:00.123456789-05:30") == "2026-03-04T19:30:00.123456Z");
  CHECK(read_as("2026-03-04 14:00:07 UTC") == "2026-03-04T14:00:07.000000Z");
  CHECK(read_as("2026-03-04 14:00 +0200") == "2026-03-04T12:00:00.000000Z");
  CHECK(read_as("2026-03-04 14:00") == "2026-03-04T13:00:00.000000Z");
  CHECK(read_as("2026-07-04") == "2026-07-03T22:00:00.000000Z");
  CHECK(read_as("9:15") == "2026-03-05T08:15:00.000000Z");
  CHECK(read_as("yesterday") == "2026-03-03T23:00:00.000000Z");
  CHECK(read_as("yesterday 14:00") == "2026-03-04T13:00:00.000000Z");
  CHECK(read_as("-2h") == "2026-03-04T21:30:00.000000Z");
  CHECK(read_as("1h 30min ago") == "2026-03-04T22:00:00.000000Z");
  CHECK(read_as("@1772632800.25") == "2026-03-04T14:00:00.250000Z");
}

TEST_CASE("an assumed zone is named") {
  CHECK(typed("2026-07-04 14:00").assumed_zone == "CEST, +02:00");
  CHECK(typed("2026-07-04 14:00Z").assumed_zone.empty());
}

TEST_CASE("a doubtful time is refused, not guessed") {
  CHECK_THROWS_WITH(typed("2026-10-25 02:30"), mentions("repeated by a clock change"));
  CHECK_THROWS_WITH(typed("2026-03-29 02:30"), mentions("skipped by a clock change"));
  for (const char* text : {"", "14", "2026-02-30", "04/03/2026", "2026-03-04 25:00", "2026-03-04 14:00 IST",
                           "-2", "@5m", "2026-03-04 2:00 pm"}) {
    CAPTURE(text);
    CHECK_THROWS_WITH(typed(text), mentions("is not a time"));
  }
}

TEST_CASE("durations need a unit, and are written back exactly") {
  CHECK(parse_duration("1.5s") == 1500 * kMillisecond);
  CHECK(parse_duration("90 days") == 90 * kDay);
  CHECK(parse_duration("0") == 0);
  for (const char* text : {"", "5", "s", "-1s", "1.2.3s", "5 fortnights", "1001y"})
    CHECK_FALSE(parse_duration(text));
  for (const Micros duration : {Micros{0}, Micros{1}, 90 * kSecond, 400 * kDay + 1}) {
    CHECK(parse_duration(format_duration(duration)) == duration);
  }
}

TEST_CASE("any instant can be printed") {
  CHECK(format_instant(-1) == "1969-12-31T23:59:59.999999Z");
  CHECK(format_instant(INT64_MIN) == "0001-01-01T00:00:00.000000Z");
  CHECK(format_instant(INT64_MAX) == "9999-12-31T23:59:59.999999Z");
}

}  // namespace ratchetlog::test
