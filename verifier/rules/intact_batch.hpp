// The fast path for a batch: each record is hashed as it is read, and only the wanted ones are kept. It only
// tells whether check_batch() would find nothing, and reports nothing itself, so any thread may run it.
#pragma once

#include "schema/source/log_queries.hpp"
#include "verifier/rules/report.hpp"
#include "verifier/rules/scope.hpp"

namespace ratchetlog {

// What a walk wants to know of the records.
struct RecordSelection {
  Scope scope;
  std::optional<Micros> break_in;
  bool wants_entries = false;
  RecordPredicate predicate;
};

struct IntactBatch {
  merkle::Range range;
  std::array<Tally, 2> tallies;  // Of the scope's records: those received before the break-in, and the rest.
  std::vector<RecordRow> wanted;
  Arena arena;
};

// Bounds the memory of several batches that are read in turn.
struct MemoryBudget {
  std::size_t limit = 0;
  std::size_t kept = 0;
  std::size_t peak = 0;  // Of what was asked for, even in vain.

  [[nodiscard]] bool admits(std::size_t more) {
    peak = std::max(peak, kept + more);
    return kept + more <= limit;
  }
};

// Requires a sound seal that has records. Nothing if the batch is damaged, redacted, gone or too large.
std::optional<IntactBatch> read_if_intact(LogQueries& store, const SealRow& row,
                                          const RecordSelection& selection, MemoryBudget& budget);

}  // namespace ratchetlog
