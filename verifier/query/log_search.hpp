// A search of one log. One thread at a time may use it. `Search` is the class for callers.
#pragma once

#include <atomic>

#include "verifier/index/search_plan.hpp"
#include "verifier/query/counting.hpp"
#include "verifier/query/log_set.hpp"
#include "verifier/query/selection.hpp"
#include "verifier/rules/verify.hpp"

namespace ratchetlog {

// How a search goes about its work. None of it changes which entries are found.
struct SearchControl {
  // As in a Request. It is not called for a part of the log.
  std::function<ProgressSink(std::uint64_t total)> begin_progress;
  bool checks_structure = true;

  // Sees the records that were read and that the filter did not want. Any thread may call it.
  std::function<void(const Record&)> on_rejected;
};

// Ends the work of a LogSearch whose flag was set.
struct SearchCancelled : std::exception {};

class LogSearch {
 public:
  // `logs` and `is_cancelled` must outlive this.
  LogSearch(const LogSet& logs, std::size_t log_index, Selection selection, SearchControl control,
            const std::atomic<bool>& is_cancelled);

  void oldest_first(const FoundSink& sink);

  // Stops after `limit` entries.
  void newest_first(std::optional<std::int64_t> limit, const FoundSink& sink);

  // For entries that one of those two has handed out.
  void read_again(RowSpan seqs, const FoundSink& sink);

  // Adds to `counts`.
  void count(const std::vector<CountKey>& keys, Counts& counts);

  // Fixes where newest_first() begins, and read_news() takes over, even if a prune moves the end meanwhile.
  void mark_end();

  // What was sealed since oldest_first(), mark_end() or the last call. False if no seal is there to go on
  // from.
  bool read_news(const FoundSink& sink);

  std::size_t log_index() const { return log_index_; }
  std::int64_t undecided() const { return filter_.undecided(); }
  Verification& verification() { return verification_; }
  std::vector<std::string> index_notes() const { return plan_ ? plan_->notes() : std::vector<std::string>(); }

 private:
  void read(const Scope& scope, const FoundSink& sink);

  // Null without an index. The first call makes it.
  indexing::SearchPlan* plan(indexing::Losses losses);

  // Leaves out the batches that the index rules out.
  Scope narrowed(const Scope& scope);

  // For any thread. Empty if it would always say yes.
  RecordPredicate predicate() const;

  bool passes_time_and_predicate(const Record& record) const;
  void offer(const Entry& entry, const FoundSink& sink);
  void stop_if_cancelled() const;

  const LogSet& logs_;
  std::size_t log_index_;
  Selection selection_;
  SearchControl control_;
  const std::atomic<bool>& is_cancelled_;
  Filter filter_;
  Request request_;
  Verification verification_;
  std::optional<indexing::SearchPlan> plan_;
  std::optional<Checkpoint> read_to_;
  bool has_met_tampering_ = false;
};

}  // namespace ratchetlog
