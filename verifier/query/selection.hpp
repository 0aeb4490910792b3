// Which entries a search wants.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "schema/filter/filter.hpp"
#include "verifier/options/options.hpp"
#include "verifier/output/found_entry.hpp"

namespace ratchetlog {

// All that is given must hold.
struct Selection {
  Scope scope;          // Numbers and times of receipt. Only batches that can hold these are read.
  RowSpan event_times;  // As time_of() gives them for kEvent. Seals do not bound these.
  FilterOptions filter;
  RecordPredicate predicate;  // Any further condition.

  // If not empty, it has a place for each log: the numbers that are wanted of it, or nothing to leave it out.
  std::vector<std::optional<RowSpan>> seqs_by_log;

  TimeKind time = TimeKind::kReceived;  // By which logs are merged, and counts fall into buckets.
};

// As typed.
struct SelectionOptions {
  RangeOptions range;
  FilterOptions filter;
  std::string time = "received";
};

// Throws Error for a bad time, range or filter.
Selection selection_of(const SelectionOptions& options);

}  // namespace ratchetlog
