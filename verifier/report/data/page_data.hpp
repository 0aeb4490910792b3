// What the page needs besides the verdict, gathered in the check's one pass and in bounded memory.
#pragma once

#include "verifier/report/data/excerpt.hpp"
#include "verifier/report/data/histogram.hpp"
#include "verifier/report/data/outages.hpp"
#include "verifier/report/data/seal_times.hpp"
#include "verifier/rules/request.hpp"

namespace ratchetlog {

// The daemon's warnings of one kind, such as `dropped`.
struct Warnings {
  std::int64_t count = 0;
  Quote last;
};

class PageData {
 public:
  explicit PageData(const Request& request);

  void add(const Seal& seal);
  void add(const Entry& entry);

  Histogram whole;
  std::optional<Histogram> close_up;  // The minutes around the break-in, whatever other times the log claims.
  SealTimes seal_times;
  Outages outages;
  Excerpt excerpt;
  std::map<std::string, Warnings, std::less<>> warnings;
  std::int64_t undrawable_times = 0;  // Of seals and entries, which are drawn where the log had got to.

 private:
  struct SeenSeal {
    std::int64_t number = 0;
    std::int64_t period = 0;
    std::int64_t first_seq = 0;
    bool stops = false;
    Micros claimed = 0;
    TimeSpan drawn;
  };

  Micros drawn_time(const Entry& entry);
  void count(Micros time, Lane lane);
  void reach(Micros time);
  void note_outage(bool crashed);
  void note_event(const Entry& entry);

  Micros now_;
  std::optional<SeenSeal> seal_;
  std::optional<SeenSeal> seal_before_;
};

}  // namespace ratchetlog
