#include "schema/filter/conditions.hpp"

#include <algorithm>
#include <array>

#include "schema/base/error.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/unicode.hpp"
#include "schema/filter/fields.hpp"
#include "schema/filter/pattern.hpp"

namespace ratchetlog {
namespace {

int read_severity(std::string_view typed) {
  constexpr std::array<std::array<std::string_view, 3>, 8> kNames{{{"0", "emerg", "emergency"},
                                                                   {"1", "alert", "alert"},
                                                                   {"2", "crit", "critical"},
                                                                   {"3", "err", "error"},
                                                                   {"4", "warning", "warn"},
                                                                   {"5", "notice", "notice"},
                                                                   {"6", "info", "informational"},
                                                                   {"7", "debug", "debug"}}};
  const std::string name = folded(typed);
  const auto* found =
      std::ranges::find_if(kNames, [&](const auto& names) { return std::ranges::count(names, name) > 0; });
  if (found == kNames.end()) {
    throw Error("'{}' is not 0 to 7, or emerg, alert, crit, err, warning, notice, info or debug", name);
  }
  return static_cast<int>(found - kNames.begin());
}

// A mistyped address must be refused, and not be taken for a name that nothing has.
bool is_meant_as_network(std::string_view text) {
  const std::string_view address = text.substr(0, text.find('/'));
  if (address.find_first_of("0123456789:") == std::string_view::npos) return false;
  return address.find_first_not_of("0123456789.") == std::string_view::npos ||
         (std::ranges::count(address, ':') > 1 &&
          address.find_first_not_of("0123456789abcdefABCDEF:.") == std::string_view::npos);
}

}  // namespace

SeverityRange::SeverityRange(const std::string& text) {
  const std::size_t dots = text.find("..");
  least_severe_ = read_severity(text.substr(0, dots));
  if (dots != std::string::npos) most_severe_ = read_severity(text.substr(dots + 2));
  if (most_severe_ > least_severe_) std::swap(most_severe_, least_severe_);
}

bool SeverityRange::contains(const Record& record) const {
  return record.priority && *record.priority % 8 >= most_severe_ && *record.priority % 8 <= least_severe_;
}

PeerCondition::PeerCondition(const std::string& text) : text_(text) {
  if (text.empty()) throw Error("the address is empty");
  const std::string bare =
      text.starts_with('[') && text.ends_with(']') ? text.substr(1, text.size() - 2) : text;
  if (!is_meant_as_network(bare)) return;
  network_ = Network::parse(bare);
  if (const std::optional<IpAddress> address = parse_address(bare)) only_address_ = format_address(*address);
}

bool PeerCondition::holds_for(const Record& record) const {
  const std::string_view address = peer_address_of(record);
  if (!only_address_.empty()) return address == only_address_;
  if (network_) {
    const std::optional<IpAddress> parsed = parse_address(address);
    return parsed && network_->contains(*parsed);
  }
  if (fits_wildcards(text_, record.peer) || (!address.empty() && fits_wildcards(text_, address))) return true;
  for (std::string_view rest = record.peer; !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find(' '));
    if (fits_wildcards(text_, word) || ((word.starts_with("name=") || word.starts_with("sender=")) &&
                                        fits_wildcards(text_, word.substr(word.find('=') + 1))))
      return true;
    rest.remove_prefix(std::min(rest.size(), word.size() + 1));
  }
  return false;
}

std::vector<FieldCondition> FieldCondition::parse(const std::vector<std::string>& texts) {
  std::vector<FieldCondition> conditions;
  for (const std::string& text : texts) {
    const std::size_t equals = text.find('=');
    FieldCondition next{.name = text.substr(0, equals)};
    next.is_negated = next.name.ends_with('!');
    if (next.is_negated) next.name.pop_back();
    if (equals == std::string::npos || next.name.empty()) {
      throw Error("'{}' is not NAME=VALUE or NAME!=VALUE; NAME=* takes any value", printable(text));
    }
    auto same = std::ranges::find_if(conditions, [&](const FieldCondition& each) {
      return each.name == next.name && each.is_negated == next.is_negated;
    });
    if (same == conditions.end()) same = conditions.insert(same, std::move(next));
    same->values.push_back(text.substr(equals + 1));
  }
  return conditions;
}

bool FieldCondition::holds_for(const Record& record) const {
  bool is_found = false;
  for_each_field(record, [&](const RecordField& field) {
    if (is_found || !field.is_called(name)) return;
    is_found = std::ranges::any_of(
        values, [&](const std::string& value) { return fits_wildcards(value, field.value); });
  });
  return is_found != is_negated;
}

}  // namespace ratchetlog
