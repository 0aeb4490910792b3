// What the searches of one command found out about its logs, apart from the entries.
#pragma once

#include <map>
#include <set>
#include <string>

#include "verifier/query/log_set.hpp"
#include "verifier/rules/report.hpp"

namespace ratchetlog {

class SearchOutcome {
 public:
  explicit SearchOutcome(const LogSet& logs) : logs_(logs) {}

  // Of several reports on one log it keeps the first of the worst, with the findings and warnings of all.
  void add(std::size_t log_index, Report report, std::int64_t undecided);

  void warn(std::size_t log_index, const std::string& text) {
    warnings_.push_back(prefix_of(log_index) + text);
  }

  // The worst of any log.
  Verdict verdict() const;

  // By the log's place in the set.
  const std::map<std::size_t, Report>& reports() const { return reports_; }

  // For standard error: a summary of each log that is not intact, and the warnings. Each is given only once.
  // If the reader left early, only tampering is worth a summary.
  std::string take_text(bool was_cut_short = false);

  // Only the warnings, for a search that goes on.
  std::string take_warnings();

  // Leaves out the warnings that `other` has given.
  void take_as_told(const SearchOutcome& other) { told_.insert(other.told_.begin(), other.told_.end()); }

  // What a line about that log starts with: its name, if there are several.
  std::string prefix_of(std::size_t log_index) const;

 private:
  const LogSet& logs_;
  std::map<std::size_t, Report> reports_;
  std::vector<std::string> warnings_ = logs_.warnings();
  std::int64_t undecided_ = 0;
  std::set<std::string> told_;
};

}  // namespace ratchetlog
