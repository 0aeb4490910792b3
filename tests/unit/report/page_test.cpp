// Reports on real logs, whose clock the test controls.
#include "verifier/report/page/page.hpp"

#include <regex>

#include "tests/rig/sample_log.hpp"
#include "tests/rig/thief.hpp"
#include "tests/unit/test.hpp"
#include "verifier/report/page/axis.hpp"

namespace ratchetlog::test {
namespace {

struct Reported {
  explicit Reported(const TestLog& log, BreakIn break_in = {})
      : request(asked(log, break_in)), data(request) {
    report = verify(
        request, log.registry, [&](const Entry& entry) { data.add(entry); },
        [&](const Seal& seal) { data.add(seal); });
    page = report_page({request, report, data});
    // To look at them.
    if (const char* folder = std::getenv("RATCHETLOG_KEEP_PAGES")) {
      set_file_content(fmt::format("{}/{:.30}.html", folder, Catch::getResultCapture().getCurrentTestName()),
                       page);
    }
  }

  static Request asked(const TestLog& log, BreakIn break_in) {
    Request request = log.request();
    request.break_in = break_in;
    return request;
  }

  std::string between(const std::string& opening, const std::string& closing) const {
    const std::size_t start = page.find(opening);
    return start == std::string::npos ? "" : page.substr(start, page.find(closing, start) - start);
  }

  // Without its tags.
  std::string section(const std::string& id) const {
    return std::regex_replace(between("<section id=" + id, "</section>"), std::regex("<[^>]*>"), "");
  }

  // The left and right edges of the marks in one row of the timeline, in per cent.
  std::vector<std::pair<double, double>> marks(const std::string& label) const {
    const std::string row = between("aria-label=\"" + label + "\"", "</svg>");
    const std::regex mark("x=([0-9.]+)% width=([0-9.]+)%");
    std::vector<std::pair<double, double>> edges;
    for (std::sregex_iterator each(row.begin(), row.end(), mark), end; each != end; ++each) {
      edges.emplace_back(std::stod((*each)[1]), std::stod((*each)[1]) + std::stod((*each)[2]));
    }
    return edges;
  }

  bool is_marked(const std::string& label, Micros time) const {
    const double at = Axis(data.whole).position(time);
    return std::ranges::any_of(marks(label),
                               [&](auto mark) { return mark.first <= at && at <= mark.second; });
  }

  Request request;
  PageData data;
  Report report;
  std::string page;
};

void run_for_minutes(TestLog& log, int minutes) {
  for (int minute = 0; minute < minutes; ++minute) {
    log.send_numbered(3 + minute % 5);
    log.wait(kMinute);
  }
}

Micros at_minute(double minute) {
  return TestHost::kFirstMorning + static_cast<Micros>(minute * 60) * kSecond;
}

}  // namespace

TEST_CASE("an intact log's report says so, and quotes no message") {
  const Reported reported{SampleLog()};
  CHECK_THAT(reported.section("verdict"),
             mentions("This log is intact: its 20 entries are exactly as sealed."));
  CHECK_THAT(reported.section("assumptions"),
             mentions("Nobody has taken the key") && mentions("newest copy"));
  CHECK_THAT(reported.page, !mentions("message 1"));
  CHECK(reported.marks("Trusted").size() == 1);
  CHECK(reported.is_marked("Daemon stopped", reported.report.extent->ends_at));
  CHECK(reported.marks("Damaged").empty());
}

TEST_CASE("each kind of stretch is marked at its time and nowhere else") {
  TestLog log;
  log.start();
  run_for_minutes(log, 10);
  log.stop();
  log.wait(5 * kMinute);
  log.start();
  run_for_minutes(log, 10);
  log.crash();
  log.wait(5 * kMinute);
  log.start();
  run_for_minutes(log, 15);
  log.stop();
  log.sql(fmt::format("DELETE FROM records WHERE received_at = {}", at_minute(5)));
  log.sql(fmt::format("UPDATE records SET received_at = 1 WHERE received_at = {}", at_minute(20)));
  const Reported reported(log, {at_minute(38.5)});

  const std::vector<std::pair<double, std::string>> expected{
      {2, "Trusted"},  {5, "Damaged"},  {12, "Daemon stopped"},
      {17, "Trusted"}, {20, "Damaged"}, {27, "Daemon crashed"},
      {33, "Trusted"}, {38, "Suspect"}, {42, "Post-compromise"}};
  for (const auto& moment : expected) {
    for (const auto& row : expected) {
      CAPTURE(moment.first, row.second);
      CHECK(reported.is_marked(row.second, at_minute(moment.first)) == (row.second == moment.second));
    }
  }
  CHECK_THAT(reported.section("verdict"),
             mentions("fails its check: entries were changed, and part of the log is gone.") &&
                 mentions("137 of its 179 entries") && mentions("may never have been recorded"));
  CHECK_THAT(reported.section("timeline"), mentions("The minutes around the break-in") && !mentions("1970"));
  CHECK_THAT(reported.section("downtime"),
             mentions("2 announced stops and 1 crash") && mentions("is not proven"));
  CHECK_THAT(reported.section("findings"),
             mentions("Entries were changed") && mentions("near 2026-03-04 08:05:00 UTC"));
  CHECK_THAT(reported.section("entries"),
             mentions("Break-in, 2026-03-04 08:38:30 UTC") && mentions("Not in these files"));
  CHECK_THAT(reported.section("assumptions"), mentions("the length of the outage too"));
}

TEST_CASE("a clock that steps to and fro leaves the timeline readable") {
  TestLog log;
  log.start();
  run_for_minutes(log, 20);
  for (const Micros wrong : {kHour, at_minute(0) + 3650 * kDay}) {
    log.host.set_wall(wrong);
    run_for_minutes(log, 2);
  }
  log.host.set_wall(at_minute(15));
  run_for_minutes(log, 20);
  log.stop();
  const Reported reported(log);
  const Axis axis(reported.data.whole);
  CHECK(axis.position(at_minute(35)) - axis.position(at_minute(0)) > 70);
  CHECK_THAT(reported.section("timeline"), mentions("nothing is dated"));
  CHECK_THAT(reported.section("downtime"), mentions("clock-stepped3"));
}

TEST_CASE("a thief's impossible dates are counted and not drawn") {
  SampleLog log;
  Thief thief(log);
  thief.close(at_minute(3), at_minute(4));
  for (const Micros time : {RowSpan().last, RowSpan().first, Micros{-1}}) thief.write("forged", time);
  const Reported reported(log, {at_minute(2.5)});
  CHECK(reported.data.undrawable_times == 6);
  CHECK(Axis(reported.data.whole).times().to < at_minute(5));
  CHECK_THAT(reported.section("entries"), mentions("an impossible date"));
}

TEST_CASE("a break-in after the last entry shows how the log ends") {
  const Reported reported(SampleLog(), {at_minute(60)});
  CHECK_THAT(reported.section("verdict"), mentions("an intruder could have changed the end"));
  CHECK_THAT(reported.section("entries"), mentions("message 16") && !mentions("message 2\n"));
}

TEST_CASE("a stolen period is marked among the entries") {
  const Reported reported(SampleLog(), {.period = 4});
  CHECK_THAT(reported.section("entries"), mentions("message 11\nThe intruder held the key from here\n14"));
}

TEST_CASE("a prune is listed, and is not damage") {
  SampleLog log;
  log.wait(100 * kDay);
  Thief(log).prune_before(3, log.host.wall());
  const Reported reported(log);
  REQUIRE(reported.report.verdict() == Verdict::kIntact);
  CHECK_THAT(reported.section("removals"), mentions("periods 0 to 2 were pruned"));
  CHECK(reported.marks("Damaged").empty());
  CHECK(reported.section("entries").empty());
}

TEST_CASE("a wrecked store still gets a report that does not pass it") {
  const SampleLog log;
  const std::string wrecking = GENERATE(
      "DELETE FROM seals", "DELETE FROM records", "DELETE FROM seals; DELETE FROM records",
      "DROP TABLE seals", "DELETE FROM seals WHERE number IN (6, 7)", "DELETE FROM seals WHERE number = 9",
      "DELETE FROM seals WHERE number > 9; DELETE FROM records WHERE seq > 13",
      "UPDATE records SET seq = 9223372036854775807, received_at = 9223372036854775807 WHERE seq = 5",
      "UPDATE records SET seq = -9223372036854775808, received_at = -9223372036854775808 WHERE seq = 5");
  CAPTURE(wrecking);
  log.sql(wrecking);
  const Reported reported(log);
  CHECK_THAT(reported.section("verdict"), mentions("fails its check"));
  CHECK_THAT(reported.section("findings"),
             mentions(std::string(name_of(reported.report.findings.list()[0].fault))));
  CHECK(reported.marks("Damaged").empty() == !reported.report.extent);
}

}  // namespace ratchetlog::test
