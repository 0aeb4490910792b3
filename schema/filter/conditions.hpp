// The parts of a filter that have a syntax of their own. Each throws Error for a value that it cannot read.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "schema/base/network.hpp"
#include "schema/log/format/record.hpp"

namespace ratchetlog {

// "err" is that severity and worse; "err..notice" is a range. A record without a severity is in none.
class SeverityRange {
 public:
  explicit SeverityRange(const std::string& text);
  [[nodiscard]] bool contains(const Record& record) const;

 private:
  int most_severe_ = 0;
  int least_severe_ = 7;
};

// An address, a network, an address with its port, or a pattern for a certificate's name or a file's.
class PeerCondition {
 public:
  explicit PeerCondition(const std::string& text);
  [[nodiscard]] bool holds_for(const Record& record) const;

  // The one address that it takes, spelt as the daemon spells it; empty if it takes more.
  const std::string& only_address() const { return only_address_; }

 private:
  std::string text_;
  std::optional<Network> network_;
  std::string only_address_;
};

// Some field of that name has one of the values, or if it is negated, none has. Values can have wildcards.
struct FieldCondition {
  std::string name;
  std::vector<std::string> values;
  bool is_negated = false;

  // Reads NAME=VALUE and NAME!=VALUE, and gathers the values of each name.
  static std::vector<FieldCondition> parse(const std::vector<std::string>& texts);

  [[nodiscard]] bool holds_for(const Record& record) const;
};

}  // namespace ratchetlog
