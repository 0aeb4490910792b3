// When authentic seals contradict each other, someone has used a key to write history again, and nothing says
// since when. An *anchor* is a seal that is known from elsewhere, such as a checkpoint's. Only what comes
// before the last anchor that matches is then beyond doubt. Seals are named by their numbers.
#pragma once

#include <set>

#include "verifier/rules/trust/trust.hpp"

namespace ratchetlog {

class Anchors {
 public:
  void match(std::int64_t seal) { matches_.insert(seal); }

  // The history before seal `at` is contradicted, and other evidence confirms it only before seal `floor`.
  // Returns the first seal that this puts in doubt.
  std::int64_t contradict(std::int64_t at, std::int64_t floor) {
    const auto later = matches_.lower_bound(at);
    if (later != matches_.begin()) floor = std::max(floor, *std::prev(later) + 1);
    doubted_.add(floor, at - 1);
    return floor;
  }

  void doubt_from(std::int64_t seal) { doubted_.add(seal, kMaxOrdinal); }

  const PeriodSet& doubted() const { return doubted_; }

  // The first seal that a witness's own checkpoint contradicts. It waits here until all anchors are known.
  std::optional<std::int64_t> conflict_with_witness;

  // The first seal that shows misuse of a key, though it reached the mirror before the break-in that was
  // given.
  std::optional<std::int64_t> misuse_before_break_in;

 private:
  std::set<std::int64_t> matches_;
  PeriodSet doubted_;
};

}  // namespace ratchetlog
