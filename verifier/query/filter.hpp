// Which entries a search wants, by what they say.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "schema/log/format/record.hpp"

namespace ratchetlog {

// As typed. Any of the values of one option may match, and every option must.
struct FilterOptions {
  std::vector<std::string> hosts;
  std::vector<std::string> apps;
  std::vector<std::string> transports;
  std::optional<std::string> priority;
  std::optional<std::string> pattern;
  bool case_sensitive = false;
};

class Filter {
 public:
  // Throws Error for a bad priority, transport or pattern.
  explicit Filter(FilterOptions options);
  ~Filter();

  [[nodiscard]] bool matches(const Record& record);

  // The same answer, from any thread, and with nothing counted.
  [[nodiscard]] bool would_match(const Record& record) const { return judge(record) != Answer::kNo; }
  [[nodiscard]] bool matches_all() const;

  // How many messages were too costly to match, and were let through so that none is missed.
  std::int64_t undecided() const { return undecided_; }

 private:
  struct Pattern;
  enum class Answer { kYes, kNo, kUndecided };

  Answer judge(const Record& record) const;

  FilterOptions options_;
  int most_severe_ = 0;
  int least_severe_ = 7;
  std::unique_ptr<Pattern> pattern_;
  std::int64_t undecided_ = 0;
};

}  // namespace ratchetlog
