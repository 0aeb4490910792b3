// Findings name records, seals and periods. A bounded sample of the seals says when those were.
#pragma once

#include <vector>

#include "schema/log/format/seal.hpp"
#include "verifier/report/data/time_span.hpp"
#include "verifier/rules/findings.hpp"

namespace ratchetlog {

class SealTimes {
 public:
  // In the order of the log. `times` spans the seal's records.
  void add(const Seal& seal, TimeSpan times);

  // Keeps the last two seals for good, as they lie around damage.
  void pin();

  // The nearest times known on both sides of it. Nothing if it concerns no one place.
  std::optional<TimeSpan> times_of(const Finding& finding) const;

 private:
  struct Mark {
    RowSpan seals;
    RowSpan periods;
    RowSpan records;  // In a closing seal, `last` is `first` - 1.
    TimeSpan times;
    bool pinned = false;
  };

  void thin_out();
  TimeSpan times_around(RowSpan wanted, RowSpan Mark::*numbers) const;

  std::vector<Mark> marks_;
  std::size_t pins_ = 0;
  std::int64_t stride_ = 1;  // In seals.
};

}  // namespace ratchetlog
