// Counts by time, in bounded memory. Only occupied bins are kept, so a stray time costs one bin, and
// leaves the others as fine as they were.
#pragma once

#include <array>
#include <map>

#include "verifier/report/data/time_span.hpp"
#include "verifier/rules/trust/trust.hpp"

namespace ratchetlog {

// The first four are the trust levels.
enum class Lane { kTrusted, kSuspect, kPostCompromise, kDamaged, kStopped, kCrashed };

inline Lane lane_of(Trust trust) { return static_cast<Lane>(trust); }

struct Bin {
  struct Share {
    std::int64_t count = 0;
    TimeSpan times;

    void add(const Share& more);
  };

  std::array<Share, 6> shares;

  const Share& of(Lane lane) const { return shares.at(static_cast<std::size_t>(lane)); }
  std::int64_t entries() const;
};

class Histogram {
 public:
  static constexpr std::int64_t kMaxBins = 160;

  explicit Histogram(TimeSpan window = kDrawableTimes) : window_(window) {}

  // Both pass over times outside the window. `reach` puts a time on the axis and counts nothing.
  void add(Micros time, Lane lane);
  void reach(Micros time);

  // Moves to the next round length of bin.
  void coarsen();

  TimeSpan window() const { return window_; }
  Micros step() const { return step_; }

  // Bin i starts at i * step().
  const std::map<std::int64_t, Bin>& bins() const { return bins_; }

 private:
  Bin& bin_at(Micros time);

  TimeSpan window_;
  Micros step_ = kSecond;
  std::map<std::int64_t, Bin> bins_;
};

// The next round length after one that is round. Each divides the next.
Micros next_round_length(Micros length);

}  // namespace ratchetlog
