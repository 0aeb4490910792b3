// Applies a mirror's arrival times to a walk. A seal that had reached the mirror before the break-in is not
// the intruder's, whatever he has signed since. But if such seals themselves show that a key was misused, he
// came earlier than was given, and the times settle nothing that the misuse puts in doubt.
#pragma once

#include "verifier/rules/report.hpp"
#include "verifier/rules/request.hpp"
#include "verifier/rules/seal_group.hpp"
#include "verifier/rules/trust/anchors.hpp"

namespace ratchetlog {

class ArrivalCheck {
 public:
  ArrivalCheck(const Request& request, const BreakIn& break_in, Anchors& anchors)
      : arrival_of_(request.arrival_of), break_in_(break_in), anchors_(anchors) {}

  // Takes each group that shows misuse of a key, before its entries are labelled.
  void note_misuse(const SealGroup& group);

  // Requires an authentic seal, with its log and key.
  [[nodiscard]] bool trusts(const Seal& seal);

 private:
  bool came_in_time(const Seal& seal, const Digest& hash);

  ArrivalLookup arrival_of_;
  const BreakIn& break_in_;
  Anchors& anchors_;
  std::optional<std::pair<Digest, bool>> last_answer_;
};

// Adds the note that says what rests on arrival times, or that there are some to be had.
void explain_arrivals(const Request& request, const Anchors& anchors, Report& report);

}  // namespace ratchetlog
