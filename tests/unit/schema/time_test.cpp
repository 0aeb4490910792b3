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

TEST_CASE("a local time is refused if TZ names a zone that this machine lacks") {
  setenv("TZ", ":Europe/Atlantis", 1);
  CHECK_THROWS_WITH(parse_typed_time("2026-03-04 14:00", 0), mentions("no zone Europe/Atlantis"));
  CHECK(parse_typed_time("1970-01-01T00:00Z", 0).instant == 0);
  setenv("TZ", "Europe/Berlin", 1);
  CHECK(parse_typed_time("1970-01-01 01:00", 0).instant == 0);
}

TEST_CASE("times are read as other programs print them") {
  for (const char* text : {"Mar  4 14:00:00",
                           "mar 4 2PM",
                           "Wed Mar  4 14:00:00 CET 2026",
                           "Wed Mar  4 01:00:00 PM UTC 2026",
                           "Wed 04 Mar 2026 08:00:00 AM EST",
                           "Wed 2026-03-04 14:00:00 cet",
                           "Wed, 4 Mar 2026 13:00:00 GMT",
                           "Wed Mar  4 16:00:00 +03 2026",
                           "[04/Mar/2026:14:00:00 +0100]",
                           "2026/03/04 14:00:00,000",
                           "20260304T130000Z",
                           "March 4th, 2026 at 2:00\u202fp.m.",
                           "2026-03-04 14:00:00 +0100 CET",
                           "2026-03-04 18:30 asia/kolkata",
                           "2026-03-04 08:00 etc/gmt+5",
                           "2026-03-04 15:00 UTC+2",
                           "2pm YESTERDAY",
                           "today 13:00 UTC",
                           "1772629200",
                           "1772629200000",
                           "1772629200000000",
                           "audit(1772629200.000:77)",
                           "10h 30min",
                           "10H30MIN AGO",
                           "now-10.5h",
                           " 2026-03-04T13:00Z\n"}) {
    CAPTURE(text);
    CHECK(read_as(text) == "2026-03-04T13:00:00.000000Z");
  }
  CHECK(read_as("12am") == "2026-03-04T23:00:00.000000Z");
  CHECK(read_as("12:30pm") == "2026-03-05T11:30:00.000000Z");
}

TEST_CASE("a date without a year is this year's, unless that is far ahead") {
  CHECK(read_as("Mar 8 00:00 UTC") == "2026-03-08T00:00:00.000000Z");
  CHECK(read_as("Dec 28 00:00 UTC") == "2025-12-28T00:00:00.000000Z");
  CHECK(read_as("Feb 29 00:00 UTC") == "2024-02-29T00:00:00.000000Z");
  CHECK(typed("Mar 8 00:00 UTC").assumes_year);
}

TEST_CASE("an assumed zone is named") {
  CHECK(typed("2026-07-04 14:00").assumed_zone == "CEST, +02:00");
  CHECK(typed("2026-07-04 14:00Z").assumed_zone.empty());
}

TEST_CASE("a doubtful time is refused, not guessed") {
  CHECK_THROWS_WITH(typed("2026-10-25 02:30"), mentions("repeated by a clock change"));
  CHECK_THROWS_WITH(typed("2026-11-01 01:30 America/New_York"), mentions("repeated by a clock change"));
  CHECK_THROWS_WITH(typed("2026-03-29 02:30"), mentions("skipped by a clock change"));
  for (const char* text : {"",
                           "14",
                           "2026-02-30",
                           "04/03/2026",
                           "2026-03-04 25:00",
                           "2026-03-04 14:00 IST",
                           "-2",
                           "@5m",
                           "2026-03-04 14:00 pm",
                           "+130",
                           "14:00 +130",
                           "2026-03-04 14",
                           "04.03.2026",
                           "5M",
                           "1H30M",
                           "0",
                           "20260304",
                           "2026030414",
                           "Mar 2026",
                           "monday",
                           "Tue 2026-03-04",
                           "14:00 Mars/Base",
                           "14:00 +0200 CET",
                           "14:00 15:00",
                           "14:00 sharp"}) {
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
