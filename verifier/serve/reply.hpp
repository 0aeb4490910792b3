// How a job talks to the page: in lines of JSON, each an object whose one member says what it is.
// Times are microseconds since 1970. Record numbers are text, as a forged one can be beyond JavaScript's.
#pragma once

#include <atomic>
#include <chrono>

#include "verifier/output/json.hpp"
#include "verifier/query/search.hpp"

namespace ratchetlog::serve {

// From any thread.
void send(const Json& message);

// What the page lists of an entry. A long message is cut.
Json row_of(const FoundEntry& entry, TimeKind time);

Json finding_of(std::string_view log, const Finding& finding);

// Ends the search, and sends what it found wrong and what else the reader must be told.
void send_outcome(const LogSet& logs, Search& search);
void send_outcome(const LogSet& logs, SearchOutcome& outcome);

// Says yes at most once in each interval, to any thread.
class Throttle {
 public:
  explicit Throttle(std::chrono::milliseconds interval)
      : interval_(interval), due_(Clock::now() + interval) {}

  bool is_due();

 private:
  using Clock = std::chrono::steady_clock;

  std::chrono::milliseconds interval_;
  std::atomic<Clock::time_point> due_;
};

// Tells the page how many records were read, and what share of the work that is, if it is known.
class Progress {
 public:
  // This must outlive the search.
  SearchControl control();

  void count_record();
  void update(double share, std::uint64_t read);

 private:
  void send_if_due();

  Throttle throttle_{std::chrono::milliseconds(150)};
  std::atomic<std::uint64_t> counted_ = 0;
  std::atomic<std::uint64_t> read_ = 0;
  std::atomic<double> share_ = -1;
};

}  // namespace ratchetlog::serve
