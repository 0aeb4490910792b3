// Likely reasons why a search found nothing, or less than was meant. They are advice, and change no answer.
#pragma once

#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "verifier/query/log_set.hpp"
#include "verifier/query/selection.hpp"

namespace ratchetlog {

// Letter case aside, one is the other, or the other and a further part.
bool is_other_spelling(std::string_view wanted, std::string_view name);

// Watches the records that a search rejects for other spellings of the wanted hosts and apps, such as DC01
// for dc01, web1.example.org for web1, and sshd-session for sshd.
class OtherSpellings {
 public:
  explicit OtherSpellings(const FilterOptions& options);

  bool is_needed() const { return !options_.hosts.empty() || !options_.apps.empty(); }

  // From any thread.
  void consider(const Record& rejected);

  // Safe to print.
  std::vector<std::string> hints() const;

 private:
  FilterOptions options_;
  Filter other_conditions_;
  mutable std::mutex mutex_;
  std::set<std::string> hints_;
};

// For a selection that found nothing. It looks at a bounded number of records at each end of the logs, so
// that its cost does not grow with them. Safe to print.
std::vector<std::string> hints_for_empty_result(const LogSet& logs, const Selection& selection);

}  // namespace ratchetlog
