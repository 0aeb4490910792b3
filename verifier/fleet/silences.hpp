// When a log recorded nothing, by its own account. Each run adds the seals that no earlier run has seen, so
// a silence is counted once, and is still known after its records are pruned.
#pragma once

#include <optional>
#include <vector>

#include "schema/log/format/seal.hpp"
#include "schema/source/row_span.hpp"

namespace ratchetlog {

// The values are stored.
enum class SilenceCause { kStop = 0, kCrash = 1, kLateSeal = 2, kDiscontinuity = 3 };

std::string_view name_of(SilenceCause cause);

// The time between two seals.
struct Silence {
  SilenceCause cause = SilenceCause::kStop;
  Micros from = 0;
  Micros to = 0;
  bool is_upper_bound = false;  // Seals between the two are absent.

  // 0 if the clock went back.
  std::int64_t seconds() const { return std::max<Micros>(to - from, 0) / kSecond; }
};

struct Silences {
  static constexpr std::size_t kMostListed = 20;

  std::int64_t count = 0;
  std::int64_t seconds = 0;
  std::vector<Silence> longest;    // By their start.
  std::optional<RowSpan> seals;    // Those that were looked at.
  std::optional<Micros> deadline;  // In force after the last of them.
};

class SilenceCounter {
 public:
  SilenceCounter() = default;

  // Carries on from an earlier run, which ended at `last`.
  SilenceCounter(const Silences& known, const Seal& last)
      : silences_(known), counted_(known.seals), last_counted_(last) {}

  // In the order of the log. Only among seals that were counted before may some be left out.
  void add(const Seal& seal);

  // The seal that was added last holds the daemon's word that it had crashed.
  void add_crash();

  Silences finish();

 private:
  void count_pending();

  Silences silences_;
  std::optional<RowSpan> counted_;
  std::optional<Seal> last_counted_;
  std::optional<Seal> previous_;
  std::optional<Micros> deadline_;
  std::optional<Silence> pending_;  // The time before the last seal, if no run has looked at it yet.
  bool pending_is_silence_ = false;
};

}  // namespace ratchetlog
