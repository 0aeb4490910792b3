// The timeline as SVG. Each kind of stretch has a labelled row and a pattern of its own, so colour adds
// nothing that is needed. Widths are percentages, so text and patterns keep their size on any page.
#pragma once

#include "verifier/report/data/outages.hpp"
#include "verifier/report/page/axis.hpp"
#include "verifier/report/page/html.hpp"

namespace ratchetlog {

// What is drawn besides the histogram.
struct Overlay {
  std::vector<Lane> lanes;
  std::vector<TimeSpan> damage;
  std::vector<Outage> outages;
  std::optional<Micros> break_in;
};

// The fills that charts and badges refer to; once a page.
Html chart_patterns();

Html chart(const Axis& axis, const Overlay& overlay);

}  // namespace ratchetlog
