#include "verifier/report/page/chart.hpp"
#include "verifier/report/page/sections.hpp"

namespace ratchetlog {
namespace {

// With bins no longer than this, a suspect minute shows without a close-up.
constexpr Micros kFineEnough = 10 * kSecond;

std::string length_in_words(Micros length) {
  if (length >= kDay) return amount_of(length / kDay, "day", "days");
  if (length >= kHour) return amount_of(length / kHour, "hour", "hours");
  if (length >= kMinute) return amount_of(length / kMinute, "minute", "minutes");
  return amount_of(length / kSecond, "second", "seconds");
}

Overlay overlay_of(const PageFacts& facts) {
  const Report& report = facts.report;
  Overlay overlay{
      .lanes = {Lane::kTrusted}, .outages = facts.data.outages.longest(), .break_in = report.break_in.time};
  for (const Trust trust : {Trust::kSuspect, Trust::kPostCompromise}) {
    if (report.exposed || report.tally(trust).count > 0) overlay.lanes.push_back(lane_of(trust));
  }
  overlay.lanes.insert(overlay.lanes.end(), {Lane::kDamaged, Lane::kStopped, Lane::kCrashed});
  for (const Finding& finding : report.findings.list()) {
    if (const auto times = facts.data.seal_times.times_of(finding)) overlay.damage.push_back(*times);
  }
  // Nothing says when the last stop ended, if it has.
  const Micros end = report.extent->ends_at;
  if (report.extent->stopped && kDrawableTimes.contains(end))
    overlay.outages.push_back({.drawn = {end, end}});
  return overlay;
}

Html figure_of(const Axis& axis, const Overlay& overlay, const Html& remarks) {
  Html cuts;
  for (const Axis::Cut& cut : axis.cuts())
    cuts += markup("{}{}", cuts.empty() ? "" : "; ", moments(cut.times));
  if (!cuts.empty()) cuts = markup(" A dotted line stands for time in which nothing is dated: {}.", cuts);
  return markup("<figure>{}<figcaption>Each bar counts the entries of {}.{}{}</figcaption></figure>\n",
                chart(axis, overlay), length_in_words(axis.histogram().step()), remarks, cuts);
}

}  // namespace

Html timeline_section(const PageFacts& facts) {
  const PageData& data = facts.data;
  if (!facts.report.extent) return {};
  const Overlay overlay = overlay_of(facts);
  const Axis whole(data.whole);

  Html remarks = markup(" Times are those that the log claims, and short stretches are widened to be seen.");
  if (data.undrawable_times > 0) {
    remarks +=
        markup(" {} a date before 1970 or after 2199, and drawn where the log had got to.",
               amount_of(data.undrawable_times, "entry or seal is given", "entries or seals are given"));
  }
  Html body = figure_of(whole, overlay, remarks);
  if (data.close_up && data.close_up->bins().size() > 1 && whole.histogram().step() > kFineEnough) {
    body +=
        markup("<h3>The minutes around the break-in</h3>\n{}", figure_of(Axis(*data.close_up), overlay, {}));
  }
  return page_section("timeline", "Timeline", body);
}

}  // namespace ratchetlog
