// signbench advise and map: the cost model, applied to this machine.
#pragma once

#include <optional>

#include "libsign/bench/cost_model.hpp"
#include "ratchetlog/sign/scheme.hpp"

namespace ratchetlog::sign::bench {

inline constexpr double kYear = 365.25 * 86400;

// Durations are in seconds.
struct Workload {
  double messages_per_day = 1e6;
  double key_interval = 60;
  std::optional<double> lifetime = kYear;  // Unknown: anything from a day to the longest.
  std::optional<double> max_lifetime =
      {};  // What the key has room for: the lifetime, or 100 years if that is unknown.
  double verifications_per_signature = 1;
  double batch_delay = 0.1;  // Zero signs every message by itself.
  bool in_order = false;

  // Throws Error beyond kMostModelledPeriods, or if the lifetime exceeds the longest.
  Lifetime periods() const;
  Usage usage() const;
};

// "960 periods", "960 of 8766 periods" or "24 to 8766 periods".
std::string described(const Lifetime& lifetime);

// Throws Error for a scheme of more than one period.
std::vector<PricedBase> price_bases(const std::vector<SchemePtr>& bases, double seconds_each);

void print_advice(const Workload& workload, const std::vector<Candidate>& candidates, double longest_wait,
                  bool as_json);

// The cheapest candidate over R1 and R2*, as SVG. The first candidate is the one to compare with.
std::string draw_map(const std::vector<Candidate>& candidates, const Workload& workload, double longest_wait);

}  // namespace ratchetlog::sign::bench
