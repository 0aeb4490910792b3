// How fast a count has grown in the last minute. It is told of changes, so it needs no timer.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>

#include "schema/base/micros.hpp"

namespace ratchetlog {

class RateMeter {
 public:
  RateMeter(Micros now, std::int64_t count) : began_(now), at_window_start_(count) {}

  void note(Micros now, std::int64_t count) {
    forget_old(now);
    if (recent_.empty() || now - recent_.back().time >= kSecond) recent_.push_back({now, count});
    recent_.back().count = count;
  }

  double per_second(Micros now) {
    forget_old(now);
    if (recent_.empty()) return 0;
    const Micros window = std::clamp(now - began_, kSecond, kMinute);
    return static_cast<double>(recent_.back().count - at_window_start_) * kSecond /
           static_cast<double>(window);
  }

 private:
  struct Sample {
    Micros time;
    std::int64_t count;  // The last within a second of `time`.
  };

  void forget_old(Micros now) {
    for (; !recent_.empty() && now - recent_.front().time > kMinute; recent_.pop_front()) {
      at_window_start_ = recent_.front().count;
    }
  }

  Micros began_;
  std::int64_t at_window_start_;
  std::deque<Sample> recent_;
};

}  // namespace ratchetlog
