#include "daemon/parse/parser.hpp"
#include "schema/base/calendar.hpp"
#include "schema/base/error.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog {
namespace {

std::string time_read(const std::string& stamp, const CivilTime& now, const std::string& zone = "UTC") {
  const std::string raw = "<13>" + stamp + " web1 app: text";
  Record record{.received_at = to_instant(now).value(), .raw = raw};
  SyslogParser(TimeZone::named(zone)).parse(record);
  CHECK(record.text(record.host) == "web1");
  return record.event_time ? format_for_people(*record.event_time) : "none";
}

TEST_CASE("a time without a year is the latest that is at most a week ahead") {
  CHECK(time_read("Dec 31 23:59:59", {2026, 1, 1, 0, 0, 1}) == "2025-12-31 23:59:59 UTC");
  CHECK(time_read("Jan  1 00:00:01", {2025, 12, 31, 23, 59, 59}) == "2026-01-01 00:00:01 UTC");
  CHECK(time_read("Jun  8 00:00:00", {2025, 6, 1}) == "2025-06-08 00:00:00 UTC");
  CHECK(time_read("Jun  8 00:00:01", {2025, 6, 1}) == "2024-06-08 00:00:01 UTC");
}

TEST_CASE("29 February belongs to the latest leap year") {
  CHECK(time_read("Feb 29 03:00:00", {2028, 2, 29, 3}) == "2028-02-29 03:00:00 UTC");
  CHECK(time_read("Feb 29 03:00:00", {2027, 3, 1}) == "2024-02-29 03:00:00 UTC");
  CHECK(time_read("Feb 29 03:00:00", {2104, 1, 1}) == "2096-02-29 03:00:00 UTC");
}

TEST_CASE("the listener's zone applies only to a time that names none") {
  const CivilTime now{2025, 8, 1};
  CHECK(time_read("Jul  1 12:00:00", now, "Europe/Berlin") == "2025-07-01 10:00:00 UTC");
  CHECK(time_read("Jan  1 00:30:00", now, "Europe/Berlin") == "2024-12-31 23:30:00 UTC");
  CHECK(time_read("2025-07-01T12:00:00", now, "-03:30") == "2025-07-01 15:30:00 UTC");
  CHECK(time_read("2025-07-01T12:00:00Z", now, "Europe/Berlin") == "2025-07-01 12:00:00 UTC");
  CHECK(time_read("Jul  1 12:00:00 EDT", now, "Europe/Berlin") == "2025-07-01 16:00:00 UTC");
  CHECK(time_read("Jul  1 12:00:00 GMT+05:30", now, "Europe/Berlin") == "2025-07-01 06:30:00 UTC");
}

TEST_CASE("an abbreviation that zones share counts only if it is the listener's") {
  CHECK(time_read("Jan  9 12:00:00 CST", {2025, 2, 1}, "America/Chicago") == "2025-01-09 18:00:00 UTC");
  CHECK(time_read("Jan  9 12:00:00 CST", {2025, 2, 1}, "Asia/Shanghai") == "2025-01-09 04:00:00 UTC");
  CHECK(time_read("Jan  9 12:00:00 CST", {2025, 2, 1}, "Europe/Berlin") == "none");
}

TEST_CASE("when clocks change, a repeated time is the nearer one and a skipped time keeps the old offset") {
  CHECK(time_read("Oct 26 02:30:00", {2025, 10, 26, 0, 30}, "Europe/Berlin") == "2025-10-26 00:30:00 UTC");
  CHECK(time_read("Oct 26 02:30:00", {2025, 10, 26, 1, 30}, "Europe/Berlin") == "2025-10-26 01:30:00 UTC");
  CHECK(time_read("Mar 30 02:30:00", {2025, 3, 30, 1, 30}, "Europe/Berlin") == "2025-03-30 01:30:00 UTC");
}

TEST_CASE("one parser follows the year and the offset as they change") {
  SyslogParser parser(TimeZone::named("Europe/Berlin"));
  const auto read = [&](std::string_view raw, const CivilTime& now) {
    Record record{.received_at = to_instant(now).value(), .raw = raw};
    parser.parse(record);
    return format_for_people(record.event_time.value());
  };
  CHECK(read("Mar 30 01:59:59 text", {2025, 4, 1}) == "2025-03-30 00:59:59 UTC");
  CHECK(read("Mar 30 03:00:00 text", {2025, 4, 1}) == "2025-03-30 01:00:00 UTC");
  CHECK(read("Mar 30 03:00:00 text", {2026, 4, 1}) == "2026-03-30 01:00:00 UTC");
}

TEST_CASE("an unknown zone is refused by name") {
  const std::string name =
      GENERATE("Mars/Olympus", "", "+25:00", "+02:00x", "/etc/localtime", "Europe/../UTC");
  CHECK_THROWS_WITH(TimeZone::named(name), test::mentions("unknown time zone \"" + name + '"'));
}

}  // namespace
}  // namespace ratchetlog
