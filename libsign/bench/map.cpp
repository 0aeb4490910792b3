#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "libsign/bench/advice.hpp"
#include "libsign/bench/timing.hpp"

namespace ratchetlog::sign::bench {
namespace {

// The axes are logarithmic: R1 runs to the right, and R2* upwards. Lengths are in pixels.
constexpr int kFirstR1Decade = -3;
constexpr int kR1Decades = 7;
constexpr int kR2Decades = 5;
constexpr int kDecadeWidth = 96;
constexpr int kDecadeHeight = 72;
constexpr int kPlotWidth = kR1Decades * kDecadeWidth;
constexpr int kPlotHeight = kR2Decades * kDecadeHeight;
constexpr int kLeftMargin = 84;
constexpr int kTopMargin = 68;
constexpr int kLegendLine = 22;

// Light enough for black text, and distinct with the common kinds of colour blindness.
constexpr std::array kColours{"#99ddff", "#eedd88", "#ee8866", "#44bb99",
                              "#ffaabb", "#77aadd", "#bbcc33", "#dddddd"};

std::string label(int x, int y, std::string_view anchor, std::string_view text, std::string_view more = "") {
  return fmt::format("<text x=\"{}\" y=\"{}\" text-anchor=\"{}\"{}>{}</text>\n", x, y, anchor, more, text);
}

std::string rectangle(int x, int y, int width, int height, std::string_view colour) {
  return fmt::format("<rect x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" fill=\"{}\"/>\n", x, y, width,
                     height, colour);
}

class MapPainter {
 public:
  MapPainter(const std::vector<Candidate>& candidates, bool in_order, double longest_wait)
      : candidates_(candidates), in_order_(in_order), longest_wait_(longest_wait) {}

  // Equal rows are merged into bands, and each band is a few runs of one colour.
  std::string regions() {
    std::string svg = "<g shape-rendering=\"crispEdges\">\n";
    for (int top = 0, bottom = 0; top < kPlotHeight; top = bottom) {
      const std::vector<const Candidate*> row = winners_along(top);
      while (bottom < kPlotHeight && winners_along(bottom) == row) bottom += 2;
      for (auto run = row.begin(); run != row.end();) {
        const auto end = std::find_if(run, row.end(), [&](const Candidate* each) { return each != *run; });
        svg += rectangle(static_cast<int>(run - row.begin()), top, static_cast<int>(end - run), bottom - top,
                         colour_of(*run));
        run = end;
      }
    }
    return svg + "</g>\n";
  }

  std::string ratios() const {
    std::string svg;
    for (int y = kDecadeHeight / 2; y < kPlotHeight; y += kDecadeHeight) {
      for (int x = kDecadeWidth / 2; x < kPlotWidth; x += kDecadeWidth) {
        const Usage usage = usage_at(x, y);
        const double ratio = candidates_.front().costs.m3(usage) / winner_at(x, y).costs.m3(usage);
        svg += label(x, y + 5, "middle", fmt::format("{:.1f}×", ratio));
      }
    }
    return svg;
  }

  static std::string axes() {
    std::string svg;
    for (int decade = 0; decade <= kR1Decades; ++decade) {
      const int x = decade * kDecadeWidth;
      svg += fmt::format("<path d=\"M{} 0v{}\" stroke=\"#fff\"/>\n", x, kPlotHeight);
      svg += label(x, kPlotHeight + 18, "middle", fmt::format("{:g}", std::pow(10, kFirstR1Decade + decade)));
    }
    for (int decade = 0; decade <= kR2Decades; ++decade) {
      const int y = kPlotHeight - decade * kDecadeHeight;
      svg += fmt::format("<path d=\"M0 {}h{}\" stroke=\"#fff\"/>\n", y, kPlotWidth);
      svg += label(-8, y + 4, "end", fmt::format("{:g}", std::pow(10, decade)));
    }
    return svg + label(kPlotWidth / 2, kPlotHeight + 40, "middle", "R1: verifications per signature") +
           label(-kPlotHeight / 2, -62, "middle", "R2*: signatures per key update",
                 " transform=\"rotate(-90)\"");
  }

  // Of the regions drawn. Moves y past it.
  std::string legend(int& y) {
    std::string svg;
    for (std::size_t i = 0; i < shown_.size(); ++i, y += kLegendLine) {
      svg += rectangle(0, y - 12, 24, 15, colour_of(shown_[i])) + label(32, y, "start", shown_[i]->spec);
    }
    return svg;
  }

 private:
  Usage usage_at(int x, int y) const {
    return {.r1 = std::pow(10, kFirstR1Decade + static_cast<double>(x) / kDecadeWidth),
            .r2 = std::pow(10, static_cast<double>(kPlotHeight - y) / kDecadeHeight),
            .in_order = in_order_};
  }

  const Candidate& winner_at(int x, int y) const {
    return cheapest(candidates_, usage_at(x, y), longest_wait_);
  }

  std::vector<const Candidate*> winners_along(int y) const {
    std::vector<const Candidate*> row;
    row.reserve(kPlotWidth);
    for (int x = 0; x < kPlotWidth; ++x) row.push_back(&winner_at(x, y));
    return row;
  }

  const char* colour_of(const Candidate* candidate) {
    const auto index = static_cast<std::size_t>(std::ranges::find(shown_, candidate) - shown_.begin());
    if (index == shown_.size()) shown_.push_back(candidate);
    return kColours[index % kColours.size()];
  }

  const std::vector<Candidate>& candidates_;
  bool in_order_;
  double longest_wait_;
  std::vector<const Candidate*> shown_;
};

}  // namespace

std::string draw_map(const std::vector<Candidate>& candidates, const Workload& workload,
                     double longest_wait) {
  MapPainter painter(candidates, workload.in_order, longest_wait);
  std::string body = label(0, -42, "start",
                           fmt::format("The cheapest scheme (M3*) for a key of {}{}",
                                       described(workload.periods()), workload.in_order ? ", in order" : ""),
                           R"( font-size="17" font-weight="bold")");
  body += label(0, -20, "start",
                fmt::format("Of those with a key within {}. Figures: the cost of {} relative to it.",
                            format_seconds(longest_wait), candidates.front().spec));
  body += painter.regions();
  body += MapPainter::axes() + painter.ratios();
  int bottom = kPlotHeight + 70;
  body += painter.legend(bottom);
  const int width = kLeftMargin + kPlotWidth + 36;
  const int height = kTopMargin + bottom;
  return fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} {1}\" "
      "font-family=\"sans-serif\" font-size=\"13\">\n"
      "{2}<g transform=\"translate({3} {4})\">\n{5}</g>\n</svg>\n",
      width, height, rectangle(0, 0, width, height, "#fff"), kLeftMargin, kTopMargin, body);
}

}  // namespace ratchetlog::sign::bench
