// The entries around each match, as `grep -C` gives them.
#pragma once

#include "verifier/query/search.hpp"

namespace ratchetlog {

struct ContextSize {
  std::int64_t before = 0;
  std::int64_t after = 0;
  bool is_of_any_sender = false;  // Or else of the match's own, as sender_of() names it.
};

// Finds the neighbours of matches in the matches' own logs, whatever the filters and ranges that found those.
// It keeps only their numbers, and then reads them again.
class ContextSearch {
 public:
  // Both must outlive this. Each search that it makes reports to `outcome`.
  ContextSearch(const LogSet& logs, ContextSize size, SearchOutcome& outcome);

  void add_match(const FoundEntry& match);

  // Hands out the matches and their neighbours, each once.
  void read(TimeKind time, bool is_newest_first, const FoundSink& sink);

 private:
  struct Wanted {
    std::vector<std::int64_t> matches;
    std::vector<std::int64_t> neighbours;
    std::set<std::string, std::less<>> groups;
  };

  // By group, how many more entries are needed.
  using Shortfalls = std::map<std::string, std::int64_t, std::less<>>;

  std::string_view group_of(const Record& record) const;
  Selection groups_in(std::size_t log, RowSpan seqs) const;
  Shortfalls look_from_first_match(std::size_t log);
  void look_before_first_match(std::size_t log, Shortfalls shortfalls);

  const LogSet& logs_;
  ContextSize size_;
  SearchOutcome& outcome_;
  std::vector<Wanted> wanted_;  // By log.
};

}  // namespace ratchetlog
