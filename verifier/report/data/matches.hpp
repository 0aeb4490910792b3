// The entries that the report's filters ask for. They change nothing in the verdict.
#pragma once

#include <vector>

#include "verifier/query/selection.hpp"
#include "verifier/report/data/excerpt.hpp"

namespace ratchetlog {

class Matches {
 public:
  static constexpr std::size_t kMostQuoted = 1000;

  struct Match {
    Quote quote;
    Micros time;  // Of the selection's kind.
  };

  explicit Matches(Selection selection) : selection_(std::move(selection)), filter_(selection_.filter) {}

  // Whether any filter or range was given.
  bool were_asked_for() const {
    return !filter_.matches_all() || selection_.scope.seqs != RowSpan() ||
           selection_.scope.times != RowSpan() || selection_.event_times != RowSpan();
  }

  void add(const Entry& entry) {
    const Record& record = entry.record;
    if (!selection_.scope.has(entry.seq, record.received_at) ||
        !selection_.event_times.contains(time_of(record, TimeKind::kEvent)) || !filter_.would_match(record)) {
      return;
    }
    ++count_;
    if (first_.size() < kMostQuoted)
      first_.emplace_back(Match{{}, time_of(record, time())}).quote.copy_from(entry);
  }

  TimeKind time() const { return selection_.time; }
  std::int64_t count() const { return count_; }
  const std::vector<Match>& first() const { return first_; }

 private:
  Selection selection_;
  Filter filter_;
  std::int64_t count_ = 0;
  std::vector<Match> first_;
};

}  // namespace ratchetlog
