// The seals of all the stores as one sequence, by number, with their signatures checked.
#pragma once

#include <map>

#include "verifier/rules/read_ahead.hpp"

namespace ratchetlog {

class SealStream {
 public:
  enum class Wanted { kAllSeals, kClosingSeals };

  SealStream(const std::vector<PinnedStore*>& pinned_stores, KeySuccession keys, Wanted wanted,
             const ReadAhead::Resources& resources, std::int64_t from = RowSpan().first);

  std::optional<SealGroup> next();

  // Goes on at the farthest seal after `last` of which `may_reach` holds, if that one is authentic and
  // something lies between. `may_reach` should hold up to some seal, and from there on not, except perhaps
  // of the one numbered `aim`.
  std::optional<SealGroup> leap(const Seal& last, const std::function<bool(const Seal&)>& may_reach,
                                std::optional<std::int64_t> aim);

 private:
  struct Cursor {
    std::size_t order;  // Among the stores.
    PinnedStore* pinned;
    std::int64_t last;  // Of the numbers that it has set out to read.
    Page<SealRow> page;
    std::size_t position = 0;
    std::size_t page_size = 2;  // Grows, as the walk may leap again at once.
  };

  void start_at(std::int64_t number);
  SealRow* peek(Cursor& cursor) const;
  std::optional<std::int64_t> lowest_number();
  std::optional<SealGroup> gather();
  void authenticate(SealGroup& group);
  void follow_lineage(const SealCopy& copy);
  std::optional<std::int64_t> farthest(std::int64_t from, const std::function<bool(const Seal&)>& may_reach);

  std::vector<PinnedStore*> pinned_stores_;
  std::vector<Cursor> cursors_;  // In the order of the stores.

  // Segments get a cursor only while the walk is inside them, so that thousands cost no more than one.
  std::multimap<std::int64_t, Cursor> waiting_;  // By their first seal.
  KeySuccession keys_;
  Wanted wanted_;
  ReadAhead ahead_;
  std::optional<std::int64_t> next_number_;  // None after the greatest that a row can have.
  int lineage_lookups_left_ = 64;            // Doctored rows must not make each seal cost one.
  std::int64_t no_leap_before_ = 0;
};

}  // namespace ratchetlog
