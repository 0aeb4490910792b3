// Which records a search or a destination wants, by what they say. Times and numbers are not its concern.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "schema/filter/terms.hpp"
#include "schema/log/format/record.hpp"

namespace ratchetlog {

// As typed. Every option must hold. Of one option's values any may match, unless it says otherwise.
struct FilterOptions {
  std::vector<std::string> hosts;  // Names, or patterns such as web*.
  std::vector<std::string> apps;
  std::vector<std::string> transports;
  std::optional<std::string> priority;
  std::optional<std::string> pattern;  // For the message.
  bool case_sensitive = false;
  std::vector<std::string> words;  // All of them.
  std::vector<std::string> any_words;
  std::vector<std::string> fields;    // NAME=VALUE or NAME!=VALUE. Every name, with any of its values.
  std::vector<std::string> peers;     // Addresses, networks, or names of certificates and files.
  std::vector<std::string> excludes;  // Patterns, none of which may match the message.
  std::vector<std::string> excluded_hosts;
  std::vector<std::string> excluded_apps;

  bool operator==(const FilterOptions&) const = default;
};

class Filter {
 public:
  // Throws Error for a bad value, and names the option.
  explicit Filter(FilterOptions options);

  // Requires record.well_formed().
  [[nodiscard]] bool matches(const Record& record);

  // The same answer, from any thread, and with nothing counted.
  [[nodiscard]] bool would_match(const Record& record) const { return judge(record) != Answer::kNo; }
  [[nodiscard]] bool matches_all() const;

  // How many messages were too costly for a pattern, and were let through so that none is missed.
  std::int64_t undecided() const { return undecided_; }

  // For an index. The last two also know the patterns and exclusions, which terms cannot express.
  RequiredTerms required_terms() const;
  [[nodiscard]] bool wants_host(std::string_view host) const;
  [[nodiscard]] bool wants_app(std::string_view app) const;

  const FilterOptions& options() const { return options_; }

 private:
  struct Parsed;
  enum class Answer { kYes, kNo, kUndecided };

  Answer judge(const Record& record) const;

  FilterOptions options_;
  std::shared_ptr<const Parsed> parsed_;
  std::int64_t undecided_ = 0;
};

}  // namespace ratchetlog
