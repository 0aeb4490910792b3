// A stolen key must not be able to authorise removing evidence. So a prune counts only if every closing
// seal in its range is older than the retention that the public key pins, by the verifier's own clock.
#pragma once

#include "verifier/rules/seal_stream.hpp"
#include "verifier/rules/trust/dating.hpp"

namespace ratchetlog {

class PruneCheck {
 public:
  // Every seal repeats the newest prune, so the stores' last seals say how far to excuse absent seals.
  // That claim is unproven until finish().
  PruneCheck(const std::vector<PinnedStore*>& pinned_stores, const Request& request, Report& report);

  std::int64_t claimed_before() const { return claimed_before_; }

  // Takes in the prunes that live stores have announced since they were opened.
  void catch_up();

  // A walk must see the last pruned period close, the seal that dates it, and the one that announces the
  // prune.
  bool may_leap(const Seal& from, const Seal& to) const {
    const auto announces = [&](const Seal& seal) { return seal.extensions.pruned_before >= claimed_before_; };
    return !awaits_date() && (from.next_period() >= claimed_before_ || to.period < claimed_before_) &&
           (announces(from) || !announces(to));
  }

  void add(const SealGroup& group);
  void finish(const TrustedPeriods& trusted);

 private:
  bool is_announced() const {
    return !report_.prunes.empty() && report_.prunes.back().before_period >= claimed_before_;
  }
  bool awaits_date() const { return is_undated_ && !is_announced(); }
  void date_periods(const SealGroup& group);
  void note_what_allowed_it(const Prune& last, Micros retention);

  const std::vector<PinnedStore*>& pinned_stores_;
  const Request& request_;
  Report& report_;
  std::int64_t claimed_before_ = 0;
  PeriodDating dating_;
  std::optional<Micros> youngest_closing_;  // Of the pruned periods.
  std::int64_t first_kept_seq_ = 0;
  bool is_undated_ = false;  // The clock was behind when the last of them closed.
  std::optional<Micros> youngest_unless_accepted_;
};

}  // namespace ratchetlog
