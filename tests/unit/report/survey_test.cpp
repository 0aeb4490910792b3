#include <random>

#include "tests/rig/test_host.hpp"
#include "tests/unit/test.hpp"
#include "verifier/report/page/axis.hpp"
#include "verifier/report/page/page.hpp"

namespace ratchetlog::test {
namespace {

constexpr Micros kDawn = TestHost::kFirstMorning;

Histogram two_busy_hours() {
  Histogram histogram;
  for (Micros time = kDawn; time < kDawn + 2 * kHour; time += kSecond) histogram.add(time, Lane::kTrusted);
  return histogram;
}

std::int64_t entries_in(const Histogram& histogram) {
  std::int64_t total = 0;
  for (const auto& [index, bin] : histogram.bins()) total += bin.entries();
  return total;
}

Seal seal_of_ten(std::int64_t number) {
  return {.number = number, .sealed_at = kDawn + number * kMinute, .first_seq = 10 * number, .count = 10};
}

}  // namespace

TEST_CASE("stray dates leave the rest of the timeline most of the width") {
  Histogram histogram = two_busy_hours();
  for (const Micros stray : {Micros{0}, kDawn - 30 * kDay, kDawn + 3650 * kDay, kDrawableTimes.to}) {
    histogram.add(stray, Lane::kSuspect);
  }
  const Axis axis(histogram);
  CHECK(axis.histogram().step() == kMinute);
  CHECK(axis.cuts().size() == 4);
  CHECK(axis.position(kDawn + 2 * kHour) - axis.position(kDawn) > 85);
  CHECK(entries_in(axis.histogram()) == 7204);
  CHECK(axis.ticks(12.5).size() >= 3);
}

TEST_CASE("whatever the times, the axis fits, runs forward and loses no entry") {
  std::mt19937_64 random(GENERATE(range(0U, 40U)));
  Histogram histogram;
  const auto count = static_cast<std::int64_t>(1 + random() % 400);
  const auto bits = static_cast<int>(12 + random() % 30);
  for (std::int64_t i = 0; i < count; ++i) {
    histogram.add(kDawn + static_cast<Micros>(random() >> bits >> random() % 8), Lane::kTrusted);
  }
  const Axis axis(histogram);
  CHECK(entries_in(axis.histogram()) == count);
  CHECK(axis.bin_width() >= 100.0 / Histogram::kMaxBins);
  CHECK_FALSE(axis.ticks(12.5).empty());
  std::vector<double> positions{axis.position(RowSpan().first)};
  for (const auto& [index, bin] : axis.histogram().bins())
    positions.push_back(axis.position(bin.of(Lane::kTrusted).times.to));
  positions.push_back(axis.position(RowSpan().last));
  CHECK(std::ranges::is_sorted(positions));
  CHECK(positions.front() == 0);
  CHECK(std::abs(positions.back() - 100) < 1e-6);
}

TEST_CASE("among many seals a finding is placed roughly, and exactly where its seals were pinned") {
  SealTimes seal_times;
  for (std::int64_t number = 0; number < 100'000; ++number) {
    const Seal seal = seal_of_ten(number);
    seal_times.add(seal, {seal.sealed_at, seal.sealed_at});
    if (number == 777) seal_times.pin();
  }
  const auto times_of = [&](std::int64_t seq) {
    return seal_times.times_of({Fault::kAltered, "", RowSpan::only(seq)}).value();
  };
  CHECK(times_of(7775).from == kDawn + 777 * kMinute);
  CHECK(times_of(7775).to == kDawn + 777 * kMinute);
  for (const std::int64_t number : {0, 3, 50'001, 99'990}) {
    CHECK(times_of(10 * number).contains(kDawn + number * kMinute));
    CHECK(times_of(10 * number).to - times_of(10 * number).from < kHour);
  }
  CHECK(times_of(RowSpan().first).to == kDawn);
  CHECK(times_of(RowSpan().last).from == kDawn + 99'999 * kMinute);
  CHECK_FALSE(seal_times.times_of({Fault::kSchema, "the file is damaged"}));
}

TEST_CASE("of many outages, those around the break-in are listed and the longest drawn") {
  Outages outages(kDawn + 3000 * kHour);
  for (std::int64_t i = 0; i < 5000; ++i) {
    const TimeSpan down{kDawn + i * kHour, kDawn + i * kHour + (i == 5 ? kHour : kSecond)};
    outages.add({i % 5 == 0, down.from, down.to, down});
  }
  CHECK(outages.crashes() == 1000);
  CHECK(outages.stops() == 4000);
  CHECK(outages.listed().front().last_seal == kDawn + 2992 * kHour);
  CHECK(outages.listed().back().last_seal == kDawn + 3007 * kHour);
  CHECK(outages.longest().size() <= 1024);
  CHECK(std::ranges::count(outages.longest(), kDawn + 5 * kHour, &Outage::last_seal) == 1);
}

TEST_CASE("redactions are listed, and marked among the entries") {
  const Request request{.now = kDawn};
  const Redaction order{.seq = 0, .ordered_at = kDawn, .reason = "a <b>password</b>"};
  Report report{.redactions = {order}, .redacted = 3};
  report.findings.add({Fault::kMissing, "redacted, but not by an officer", RowSpan::only(1)});
  PageData data(request);
  const Record blank{.received_at = kDawn};
  data.add({0, 0, Trust::kTrusted, blank, &order});
  data.add({1, 0, Trust::kTampered, blank, &order});
  const std::string page = report_page({request, report, data});
  CHECK_THAT(page, mentions("The content of 3 entries was redacted") && mentions("And 2 more"));
  CHECK_THAT(page, mentions("Record 0, by an order") && mentions("a &lt;b&gt;password"));
  CHECK_THAT(page, mentions("class=tag>redacted<") && mentions("class=tag>removed without a valid order<"));
}

TEST_CASE("the page stays small when everything that can be many or long is") {
  const Request request{.break_in = {kDawn + 20 * kDay}, .now = kDawn + 100 * kDay};
  Report report{.exposed = true, .extent = Extent(), .break_in = request.break_in};
  PageData data(request);
  const std::string text(5000, '"');
  for (std::int64_t number = 0; number < 50'000; ++number) {
    Seal seal = seal_of_ten(number);
    seal.period = number;
    if (number % 10 == 9) seal.kind = SealKind::kClosing;
    data.add(seal);
    const Record record{
        .received_at = seal.sealed_at, .raw = text, .host = {0, 255}, .app = {0, 255}, .message = {0, 5000}};
    const Trust trust = kTrustLevels.at(static_cast<std::size_t>(number / 30 % 4));
    data.add({seal.first_seq, number, trust, record});
    if (number % 50 == 0)
      report.findings.add({static_cast<Fault>(number / 50 % 12), text, RowSpan::only(10 * number + 1)});
  }
  report.redactions.assign(1000, {.reason = text});
  report.redacted = 1000;
  report.notes.assign(1000, text);
  report.prunes.assign(1000, {5, 6, kDawn});
  CHECK(report_page({request, report, data}).size() < 1'500'000);
}

}  // namespace ratchetlog::test
