// Accounts for records that none of the stores holds. A valid prune excuses them, but the reader must be told
// of them: an archive that was trimmed or left out looks just the same.
#pragma once

#include "verifier/rules/seal_group.hpp"

namespace ratchetlog {

class HoleCheck {
 public:
  HoleCheck(const std::vector<PinnedStore*>& pinned_stores, const Request& request, const Scope& scope,
            Report& report)
      : pinned_stores_(pinned_stores), request_(request), scope_(scope), report_(report) {}

  // Give each seal that is part of the log. `is_pruned` says that a prune covers its period.
  void add(const Seal& seal, bool is_pruned);

  // The next seal to be added is this one, and what lies before it is of no interest.
  void leap_to(const Seal& seal) { before_ = {seal.number, seal.first_seq, seal.period, seal.sealed_at}; }

  // A prune took this batch while the walk was on its way to it.
  void add_pruned_meanwhile(const Seal& seal);

 private:
  // Where the log had got to after the last seal.
  struct Place {
    std::int64_t number = 0;
    std::int64_t seq = 0;
    std::int64_t period = 0;
    std::optional<Micros> time;
    std::optional<Micros> deadline;
  };

  void require_since(const Hole& hole, std::int64_t period);
  void list(Hole hole);
  void check_archive(const ArchiveContents& sealed);

  const std::vector<PinnedStore*>& pinned_stores_;
  const Request& request_;
  const Scope& scope_;
  Report& report_;
  Place before_;
  bool has_seen_a_seal_ = false;
  bool has_seen_records_ = false;
};

}  // namespace ratchetlog
