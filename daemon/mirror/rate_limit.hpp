// Spreads a kind of work evenly over time.
#pragma once

#include <algorithm>
#include <cstddef>

#include "schema/base/micros.hpp"

namespace ratchetlog::mirror {

// All times are since boot.
class RateLimit {
 public:
  // After a pause, `at_once` are allowed together.
  RateLimit(Micros per_second, Micros at_once) : interval_(kSecond / per_second), at_once_(at_once) {}

  std::size_t allowed(Micros now) const {
    return static_cast<std::size_t>(std::max<Micros>(now - unused_since(now), 0) / interval_);
  }
  Micros next_at() const { return used_until_ + interval_; }

  void use(std::size_t count, Micros now) {
    used_until_ = unused_since(now) + static_cast<Micros>(std::min(count, allowed(now))) * interval_;
  }

 private:
  Micros unused_since(Micros now) const { return std::max(used_until_, now - at_once_ * interval_); }

  Micros interval_;
  Micros at_once_;
  Micros used_until_ = 0;
};

}  // namespace ratchetlog::mirror
