// When the daemon was down, by the log's own account. Only the start of an announced stop is authentic:
// whoever takes the key meanwhile chooses the rest.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "verifier/report/data/time_span.hpp"

namespace ratchetlog {

struct Outage {
  bool crashed = false;
  Micros last_seal = 0;  // These two are as the log claims them.
  Micros back = 0;
  TimeSpan drawn;
  bool follows_creation = false;  // A new log is born stopped.
};

class Outages {
 public:
  explicit Outages(std::optional<Micros> break_in) : break_in_(break_in) {}

  void add(const Outage& outage);

  std::int64_t stops() const { return total_ - crashes_; }
  std::int64_t crashes() const { return crashes_; }

  // The last few before the break-in or the end, and the first few after it.
  const std::deque<Outage>& listed() const { return listed_; }

  // Those that are dropped are too short to be more than a mark on the timeline.
  const std::vector<Outage>& longest() const { return longest_; }

 private:
  std::optional<Micros> break_in_;
  std::int64_t total_ = 0;
  std::int64_t crashes_ = 0;
  std::size_t listed_after_ = 0;
  std::deque<Outage> listed_;
  std::vector<Outage> longest_;
};

}  // namespace ratchetlog
