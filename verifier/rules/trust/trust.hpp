// Which entries an intruder could have written. Pure functions: no store, no clock, no signature.
//
// From the period whose key he took, an intruder chooses every time in every seal. So a period's own
// claims prove nothing, and trust runs forward from what the key before it promised.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "schema/log/format/seal.hpp"

namespace ratchetlog {

enum class Trust { kTrusted, kSuspect, kPostCompromise, kTampered };

inline constexpr std::array kTrustLevels{Trust::kTrusted, Trust::kSuspect, Trust::kPostCompromise,
                                         Trust::kTampered};

std::string_view name_of(Trust trust);

// What an authentic closing seal says.
struct Closing {
  std::int64_t period = 0;
  Micros closed_at = 0;
  std::optional<Micros> deadline;  // For the next period's key.
  bool discontinuity = false;
  bool accepted = false;  // The auditor knows that this seal predates the break-in.
};

// Numbers of periods or of seals, kept as runs.
class PeriodSet {
 public:
  void add(std::int64_t first, std::int64_t last);
  bool contains(std::int64_t period) const;
  bool operator==(const PeriodSet&) const = default;

 private:
  std::map<std::int64_t, std::int64_t> last_by_first_;
};

// Period j is trusted if j-1 is (or j is 0), and both the deadline that j-1 announced, if any, and j's own
// closing time are more than kErasureMargin before the break-in. An accepted closing restarts trust.
class TrustedPeriods {
 public:
  explicit TrustedPeriods(Micros break_in) : break_in_(break_in) {}

  // In place of that rule: the periods whose records others vouched for, less those that have other records.
  TrustedPeriods(PeriodSet vouched, PeriodSet doubted)
      : trusted_(std::move(vouched)), doubted_(std::move(doubted)) {}

  // Give the closing seals in the order of the log.
  void add(const Closing& closing);

  bool contains(std::int64_t period) const { return trusted_.contains(period) && !doubted_.contains(period); }

  // When the daemon last announced a stop in a trusted period. The outage after it may be invented.
  std::optional<Micros> last_stop() const { return last_stop_; }

 private:
  Micros break_in_ = 0;
  PeriodSet trusted_;
  PeriodSet doubted_;
  std::optional<std::int64_t> may_be_trusted_ = 0;
  std::optional<Micros> last_stop_;
};

// What is known of a break-in: its time, the first period whose key was taken, both or neither.
struct BreakIn {
  std::optional<Micros> time;
  std::optional<std::int64_t> period;
};

// For an entry that its seal vouches for. `by_time` is consulted only if the time is known.
Trust trust_of_entry(const BreakIn& break_in, const TrustedPeriods& by_time, std::int64_t period,
                     Micros received_at);

// Whether a seal of this period is trusted for having reached a mirror at `arrived_at`, whatever it claims
// itself. A time from a clock that was never set counts for nothing.
[[nodiscard]] bool is_trusted_by_arrival(const BreakIn& break_in, std::int64_t period,
                                         std::optional<Micros> arrived_at);

}  // namespace ratchetlog
