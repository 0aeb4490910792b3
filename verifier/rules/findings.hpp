// Where a log is damaged, and why we say so.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "schema/source/row_span.hpp"

namespace ratchetlog {

enum class Fault {
  kAltered,
  kMissing,
  kInserted,
  kBadSeal,
  kPeriodGap,
  kTruncated,
  kDiscontinuity,
  kRollback,
  kFork,
  kSchema,
  kWrongKey,
  kBadPrune,
  kUnvouched,
  kStepKey,
};

std::string_view name_of(Fault fault);

struct Finding {
  Fault fault;
  std::string why;  // Safe to print.
  std::optional<RowSpan> records;
  std::optional<RowSpan> seals;
  std::optional<std::int64_t> period;  // The first that it touches.
  std::string store;                   // Named only when several are checked.

  // Such as "records 4100-4163 (seal 12): the signature does not match".
  std::string message() const;
};

// "record 7", "records 7-9"
std::string describe(std::string_view noun, RowSpan span);

class Findings {
 public:
  // Past this many, further findings widen an earlier one of their kind, so that memory stays bounded.
  static constexpr std::size_t kMaxListed = 10'000;

  // Merges it into a recent finding that has the same cause and lies next to it.
  void add(Finding finding);

  // From here on, passes over findings that name only other records.
  void confine_to(RowSpan seqs) { of_interest_ = seqs; }

  // Keeps a place in the list for a check that is still under way. `finish` adds what that finds, and is
  // called by settle() or before anything later is added.
  void await(std::function<void()> finish) { awaited_.push_back(std::move(finish)); }
  void settle();

  bool empty() const { return list_.empty(); }
  const std::vector<Finding>& list() const { return list_; }

  // How many were added, those that were merged included.
  std::size_t added() const { return added_; }

 private:
  std::vector<Finding> list_;
  std::size_t added_ = 0;
  RowSpan of_interest_;
  std::vector<std::function<void()>> awaited_;
};

}  // namespace ratchetlog
