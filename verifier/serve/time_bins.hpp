// The bars of the viewer's histogram. They are as fine as they can be while few enough span all the times
// seen. Each length of bar divides the next, so the page can merge the bars of two answers.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <utility>

#include "verifier/output/json.hpp"
#include "verifier/report/data/time_span.hpp"
#include "verifier/rules/trust/trust.hpp"

namespace ratchetlog::serve {

class TimeBins {
 public:
  static constexpr std::size_t kUnchecked = kTrustLevels.size();  // The lane after those of the trust levels.

  explicit TimeBins(Micros least_step = kMillisecond) : step_(least_step) {}

  // Puts a time on the axis. One that cannot be drawn goes to the nearest that can.
  void reach(Micros time) {
    time = kDrawableTimes.nearest(time);
    if (span_ && span_->contains(time)) return;
    span_ = span_.value_or(TimeSpan{time, time}).joined({time, time});
    while ((span_->to - span_->from) / step_ >= kMostBins) coarsen();
  }

  void add(Micros time, std::size_t lane, std::int64_t count = 1) {
    reach(time);
    bins_[kDrawableTimes.nearest(time) / step_ * step_].at(lane) += count;
  }

  Micros step() const { return step_; }
  const std::optional<TimeSpan>& span() const { return span_; }

  Json as_json() const {
    if (!span_) return nullptr;
    return {{"from", span_->from}, {"to", span_->to}, {"step", step_}, {"bins", bins_}};
  }

 private:
  static constexpr std::int64_t kMostBins = 180;

  void coarsen() {
    constexpr std::array<Micros, 18> kSteps{5 * kMillisecond,   10 * kMillisecond,
                                            50 * kMillisecond,  100 * kMillisecond,
                                            500 * kMillisecond, kSecond,
                                            5 * kSecond,        10 * kSecond,
                                            30 * kSecond,       kMinute,
                                            5 * kMinute,        10 * kMinute,
                                            30 * kMinute,       kHour,
                                            3 * kHour,          6 * kHour,
                                            12 * kHour,         kDay};
    step_ = step_ < kDay ? *std::ranges::upper_bound(kSteps, step_) : 2 * step_;
    for (const auto& [start, lanes] : std::exchange(bins_, {})) {
      for (std::size_t lane = 0; lane < lanes.size(); ++lane)
        bins_[start / step_ * step_][lane] += lanes[lane];
    }
  }

  Micros step_;
  std::optional<TimeSpan> span_;
  std::map<Micros, std::array<std::int64_t, kUnchecked + 1>> bins_;  // By their start.
};

}  // namespace ratchetlog::serve
