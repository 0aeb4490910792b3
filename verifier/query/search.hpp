// The one way in which commands select entries. Logs and a selection go in, and entries with their labels, or
// counts, come out. Every entry was checked against its seal, or is labelled as tampered.
//
//   const LogSet logs(options);
//   Search search(logs, selection);
//   search.oldest_first([](const FoundEntry& entry) { ... });
//   SearchOutcome outcome(logs);
//   search.report_to(outcome);
#pragma once

#include <deque>

#include "verifier/query/log_search.hpp"
#include "verifier/query/merged_entries.hpp"
#include "verifier/query/outcome.hpp"

namespace ratchetlog {

// Use it for one answer, from one thread at a time; only cancel() may come from another. Sinks are called on
// the caller's thread. The entries of several logs are merged by the selection's kind of time.
class Search {
 public:
  // `logs` must outlive this. Throws Error for a bad filter, or a store that cannot be opened.
  Search(const LogSet& logs, const Selection& selection, const SearchControl& control = {});
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;
  ~Search() { stop_pulling(); }

  // These four return early once the search is cancelled.
  void oldest_first(const FoundSink& sink);
  void newest_first(std::optional<std::int64_t> limit, const FoundSink& sink);
  void last(std::int64_t limit, const FoundSink& sink);  // The newest `limit`, oldest first.
  Counts count(const std::vector<CountKey>& keys);

  // The entries of oldest_first(), one a call. Valid until the next call, and null at the end.
  const KeptEntry* next();

  void cancel() { is_cancelled_ = true; }
  bool is_cancelled() const { return is_cancelled_; }

  // Ends a search by next() that is under way.
  void report_to(SearchOutcome& outcome);

  // For following live logs.
  std::deque<LogSearch>& logs() { return logs_; }

 private:
  using LogReader = std::function<void(LogSearch&, const FoundSink&)>;

  void start(MergedEntries& merged, const LogReader& read);
  void merge(MergedEntries::Order order, const LogReader& read, const FoundSink& sink);
  void stop_pulling();

  TimeKind time_;
  std::atomic<bool> is_cancelled_ = false;
  std::deque<LogSearch> logs_;
  std::optional<MergedEntries> pulled_;
};

}  // namespace ratchetlog
