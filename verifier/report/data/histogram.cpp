#include "verifier/report/data/histogram.hpp"

#include <utility>

namespace ratchetlog {

void Bin::Share::add(const Share& more) {
  if (more.count == 0) return;
  times = count == 0 ? more.times : times.joined(more.times);
  count += more.count;
}

std::int64_t Bin::entries() const {
  std::int64_t total = 0;
  for (const Trust trust : kTrustLevels) total += of(lane_of(trust)).count;
  return total;
}

Micros next_round_length(Micros length) {
  static constexpr std::array kLengths{5 * kSecond,  10 * kSecond, 30 * kSecond, kMinute,  5 * kMinute,
                                       10 * kMinute, 30 * kMinute, kHour,        3 * kHour};
  const auto* next = std::ranges::upper_bound(kLengths, length);
  return next != kLengths.end() ? *next : 2 * length;
}

void Histogram::add(Micros time, Lane lane) {
  if (window_.contains(time)) bin_at(time).shares.at(static_cast<std::size_t>(lane)).add({1, {time, time}});
}

void Histogram::reach(Micros time) {
  if (window_.contains(time)) bin_at(time);
}

Bin& Histogram::bin_at(Micros time) {
  while (std::ssize(bins_) > kMaxBins) coarsen();
  return bins_[time / step_];
}

void Histogram::coarsen() {
  const Micros finer = std::exchange(step_, next_round_length(step_));
  for (const auto& [index, bin] : std::exchange(bins_, {})) {
    Bin& wider = bins_[index * finer / step_];
    for (std::size_t lane = 0; lane < bin.shares.size(); ++lane) wider.shares[lane].add(bin.shares[lane]);
  }
}

}  // namespace ratchetlog
