// What an index spares one search of one log. It only ever takes batches out of a scope: whatever the search
// prints, it has still checked against a seal. An index that cannot be used takes nothing out, and says so.
#pragma once

#include "verifier/index/coverage.hpp"
#include "verifier/index/part_counts.hpp"
#include "verifier/index/query.hpp"

namespace ratchetlog::indexing {

class SearchPlan {
 public:
  // If the stores conflict with the index, that becomes a finding of `verification`, which must outlive this.
  // `losses` must be kNoticed for count(). Throws Error only for a folder that cannot be listed.
  SearchPlan(const std::filesystem::path& index, Verification& verification, const Wanted& wanted,
             Losses losses);
  SearchPlan(const SearchPlan&) = delete;
  SearchPlan& operator=(const SearchPlan&) = delete;

  // Counts the blocks that it can, and from then on takes them out of every scope.
  void count(const Scope& scope, const std::vector<CountedTerms>& keys, CountsByValues& counts);

  // `may_be_wanted` is the search's own test of a record, and may be empty.
  Scope narrow(Scope scope, const RecordPredicate& may_be_wanted);

  // What the user must be told. Safe to print.
  std::vector<std::string> notes() const;

 private:
  struct PlannedBlock : PlacedBlock {
    MatchBounds matches;
    bool is_counted = false;
  };

  // Records that were not read, and the earliest time at which some of them were last checked.
  struct Unread {
    std::int64_t records = 0;
    Micros checked_at = RowSpan().last;

    void add(const Block& block) {
      records += block.records();
      checked_at = std::min(checked_at, block.checked_at);
    }
  };

  static bool is_needed(const PlannedBlock& planned, const Scope& scope);
  void note_unusable(const std::string& why);

  Verification& verification_;
  LogIndex index_;
  std::vector<PlannedBlock> blocks_;  // In order.
  std::int64_t records_in_stores_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace ratchetlog::indexing
