// The gaps between the times of closing seals. A daemon that was down for an hour leaves the same gap as a
// clock that was set an hour ahead, so a gap does not make the periods before it older until a person vouches
// for it. The log itself shows every gap, so no crash can make the daemon forget one.
#pragma once

#include <functional>
#include <string_view>

#include "daemon/retention/closings.hpp"

namespace ratchetlog {

class ClockSteps {
 public:
  // A longer gap stops all pruning until a person has looked at the clock.
  static constexpr Micros kLongestUnquestionedGap = kDay;

  // How much younger than it claims a period is, and how much younger it may be.
  struct Allowance {
    Micros certain = 0;
    Micros possible = 0;
  };

  using WriteFile = std::function<void(const std::filesystem::path&, std::string_view)>;

  // Loads what it saved in `file`. Without that it reads the seals again.
  ClockSteps(std::filesystem::path file, WriteFile write);

  // Reads the closing seals that are new, the first time from `last_pruned` on.
  void catch_up(ClosingSeals& closings, const ClosingRow& last_pruned, Micros now,
                const std::function<void()>& keep_going);

  Allowance allowance_for(std::int64_t closing) const;

  // A person says that the clock is right now. That says nothing for what it showed before it was set.
  void vouch();

 private:
  struct Step {
    std::int64_t seal;  // The closing seal after it.
    std::int64_t
        behind_from;  // If the clock was set while the daemon ran, the first seal of that run; else `seal`.
    Micros size;
    int is_vouched = 0;
    Micros taken_back = 0;  // By a later step back, and no longer part of `size`.
  };

  void add(ClosingSeals& closings, const ClosingRow& before, const ClosingRow& closing);
  void take_back(Micros amount);
  void restore(Micros amount);
  void keep_short(std::int64_t last_pruned);
  void load();
  void save();

  std::filesystem::path file_;
  WriteFile write_;
  std::int64_t read_to_ = -1;
  std::int64_t saved_to_ = -1;
  std::int64_t run_began_ = 0;
  std::vector<Step> steps_;
  Micros overdue_by_ = 0;  // The next closing seal is, so a gap is opening.
};

}  // namespace ratchetlog
