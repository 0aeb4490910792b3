// Lays time out from left to right. The few longest empty stretches are cut out, so that a stepped clock
// or a stray date leaves the rest of the log readable.
#pragma once

#include <string>
#include <vector>

#include "verifier/report/data/histogram.hpp"

namespace ratchetlog {

// Positions are percentages of the width.
class Axis {
 public:
  struct Cut {
    TimeSpan times;
    double left;
    double right;
  };

  struct Tick {
    Micros time;
    double position;
  };

  // Coarsens the histogram, which must have a bin, until it fits.
  explicit Axis(Histogram histogram);

  const Histogram& histogram() const { return histogram_; }
  double bin_width() const { return 100.0 / static_cast<double>(columns_); }

  // Times beyond the axis go to its ends.
  double position(Micros time) const;
  TimeSpan times() const;

  std::vector<Cut> cuts() const;

  // At round times, at least `spacing` apart and from the right edge.
  std::vector<Tick> ticks(double spacing) const;

 private:
  struct Piece {
    std::int64_t first_bin;
    std::int64_t end_bin;
    std::int64_t first_column;
  };

  void lay_out();

  Histogram histogram_;
  std::vector<Piece> pieces_;
  std::int64_t columns_ = 0;
};

}  // namespace ratchetlog
