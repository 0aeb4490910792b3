#include "verifier/report/page/chart.hpp"

#include "schema/base/calendar.hpp"
#include "verifier/report/page/words.hpp"

namespace ratchetlog {
namespace {

// Heights are in pixels, and the style sheet has them too.
constexpr double kBarsTop = 24;
constexpr double kBarsBottom = 150;
constexpr double kLowestBar = 2;
constexpr double kNarrowestMark = 0.7;
constexpr double kTickSpacing = 12.5;

struct LaneLook {
  const char* label;
  const char* style;
};

const LaneLook& look_of(Lane lane) {
  static constexpr std::array<LaneLook, 6> kLooks{{{"Trusted", "trusted"},
                                                   {"Suspect", "suspect"},
                                                   {"Post-compromise", "post-compromise"},
                                                   {"Damaged", "tampered"},
                                                   {"Daemon stopped", "stopped"},
                                                   {"Daemon crashed", "crashed"}}};
  return kLooks.at(static_cast<std::size_t>(lane));
}

// Even, so that half of it is a whole number too.
std::int64_t round_ceiling(const Histogram& histogram) {
  std::int64_t tallest = 0;
  for (const auto& [index, bin] : histogram.bins()) tallest = std::max(tallest, bin.entries());
  for (std::int64_t scale = 1;; scale *= 10) {
    for (const std::int64_t factor : {2, 4, 6, 8, 10}) {
      if (factor * scale >= tallest) return factor * scale;
    }
  }
}

Html bars(const Axis& axis, std::int64_t ceiling) {
  Html out;
  for (const auto& [index, bin] : axis.histogram().bins()) {
    const Micros start = index * axis.histogram().step();
    Html stack;
    double top = kBarsBottom;
    for (const Trust trust : kTrustLevels) {
      const auto count = static_cast<double>(bin.of(lane_of(trust)).count);
      if (count == 0) continue;
      const double height =
          std::max(count / static_cast<double>(ceiling) * (kBarsBottom - kBarsTop), kLowestBar);
      top -= height;
      stack += markup("<rect class={} x={:.2f}% width={:.2f}% y={:.1f} height={:.1f} />", name_of(trust),
                      axis.position(start) + 0.1 * axis.bin_width(), 0.8 * axis.bin_width(), top, height);
    }
    if (stack.empty()) continue;
    out += markup("<g><title>{} from {}</title>{}</g>\n", entry_count(bin.entries()),
                  format_for_people(start), stack);
  }
  return out;
}

// A trust level's stretch goes on through quiet bins, until a cut or anything else comes between.
std::vector<TimeSpan> stretches(const Axis& axis, Lane lane, const Overlay& overlay) {
  std::vector<TimeSpan> barriers = overlay.damage;
  for (const Axis::Cut& cut : axis.cuts()) barriers.push_back(cut.times);
  for (const Outage& outage : overlay.outages) barriers.push_back(outage.drawn);

  std::vector<TimeSpan> spans;
  bool is_open = false;
  for (const auto& [index, bin] : axis.histogram().bins()) {
    const Bin::Share& share = bin.of(lane);
    if (share.count == 0) {
      is_open = is_open && bin.entries() == 0;
      continue;
    }
    const auto comes_between = [&](TimeSpan barrier) {
      return barrier.from < share.times.from && barrier.to > spans.back().to;
    };
    if (is_open && std::ranges::none_of(barriers, comes_between)) {
      spans.back().to = share.times.to;
    } else {
      spans.push_back(share.times);
    }
    is_open = lane < Lane::kDamaged;
  }
  if (lane == Lane::kDamaged) spans.insert(spans.end(), overlay.damage.begin(), overlay.damage.end());
  for (const Outage& outage : overlay.outages) {
    if (lane == (outage.crashed ? Lane::kCrashed : Lane::kStopped)) spans.push_back(outage.drawn);
  }
  std::ranges::sort(spans, {}, &TimeSpan::from);
  return spans;
}

// One record in ten million still gets a mark that can be seen. Marks that touch become one.
Html marks(const Axis& axis, Lane lane, const Overlay& overlay) {
  std::vector<std::pair<double, double>> edges;
  for (const TimeSpan span : stretches(axis, lane, overlay)) {
    if (span.to < axis.times().from || span.from > axis.times().to) continue;
    const double widening =
        std::max(kNarrowestMark - (axis.position(span.to) - axis.position(span.from)), 0.0);
    const double left = std::clamp(axis.position(span.from) - widening / 2, 0.0, 100 - kNarrowestMark);
    const double right = std::max(axis.position(span.to), left + kNarrowestMark);
    if (edges.empty() || left > edges.back().second) edges.emplace_back(left, right);
    edges.back().second = std::max(edges.back().second, right);
  }
  Html out;
  for (const auto& [left, right] : edges) {
    out += markup("<rect class={} x={:.2f}% width={:.2f}% y=5 height=14 />", look_of(lane).style, left,
                  right - left);
  }
  return out.empty() ? markup("<text x=6 y=16>none</text>") : out;
}

Html tick_labels(const Axis& axis) {
  Html out;
  bool is_spare = false;  // Left out of a narrow window.
  for (const Axis::Tick& tick : axis.ticks(kTickSpacing)) {
    const std::string text = format_for_people(tick.time);
    const Micros step = axis.histogram().step();
    out += markup(
        "<svg class={0} x={1:.2f}%><line y2=30 /><text x=4 y=14>{2}</text><text x=4 y=28>{3}</text></svg>",
        is_spare ? "spare" : "tick", tick.position, text.substr(0, 10),
        step >= kDay ? "" : text.substr(11, step >= kMinute ? 5 : 8));
    is_spare = !is_spare;
  }
  return out;
}

}  // namespace

Html chart_patterns() {
  return Html::trusted(R"svg(<svg class=patterns aria-hidden=true><defs>
<pattern id=suspect width=5 height=5 patternUnits=userSpaceOnUse patternTransform="rotate(45)">
<rect width=5 height=5 fill=#ffe3a3 /><rect width=1.8 height=5 fill=#8a5a00 /></pattern>
<pattern id=post-compromise width=4 height=4 patternUnits=userSpaceOnUse>
<rect width=4 height=4 fill=#efe4f7 /><circle cx=2 cy=2 r=1.1 fill=#5b2a86 /></pattern>
<pattern id=crashed width=4 height=4 patternUnits=userSpaceOnUse>
<rect width=4 height=4 fill=#fff /><rect width=4 height=1.4 fill=#39424e /></pattern>
</defs></svg>
)svg");
}

Html chart(const Axis& axis, const Overlay& overlay) {
  Html through_all_rows;
  for (const Axis::Cut& cut : axis.cuts()) {
    through_all_rows +=
        markup("<line class=cut x1={0:.2f}% x2={0:.2f}% y2=100% />", (cut.left + cut.right) / 2);
  }
  Html flag;
  if (overlay.break_in && axis.times().contains(*overlay.break_in)) {
    const double at = axis.position(*overlay.break_in);
    through_all_rows += markup("<line class=break-in x1={0:.2f}% x2={0:.2f}% y2=100% />", at);
    flag = markup("<text class=flag x={:.2f}% y=13 dx={} text-anchor={}>Break-in</text>", at,
                  at > 50 ? -6 : 6, at > 50 ? "end" : "start");
  }

  const std::int64_t ceiling = round_ceiling(axis.histogram());
  Html scale;
  Html rules;
  for (const int halves : {0, 1, 2}) {
    const double y = kBarsBottom - halves * (kBarsBottom - kBarsTop) / 2;
    scale += markup("<text x=100% y={} text-anchor=end>{}</text>", y + 3, with_commas(halves * ceiling / 2));
    rules += markup("<line class=rule x2=100% y1={0} y2={0} />", y);
  }
  Html rows = markup(
      "<svg class=volume aria-hidden=true>{}</svg><svg class=volume role=img aria-label=\"Entries over "
      "time\">"
      "{}{}{}{}</svg>\n",
      scale, rules, bars(axis, ceiling), through_all_rows, flag);
  for (const Lane lane : overlay.lanes) {
    rows += markup("<span>{0}</span><svg class=lane role=img aria-label=\"{0}\">{1}{2}</svg>\n",
                   look_of(lane).label, marks(axis, lane, overlay), through_all_rows);
  }
  return markup("<div class=chart>{}<span>UTC</span><svg class=axis>{}</svg></div>\n", rows,
                tick_labels(axis));
}

}  // namespace ratchetlog
