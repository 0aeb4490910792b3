// What an index stores of a record, and what a filter needs of it. If a filter matches a record, then the
// record's terms satisfy the filter's RequiredTerms, so an index that loses no term misses no record.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "schema/log/format/record.hpp"

namespace ratchetlog {

// Raised whenever a record's terms change. An index of another version must be built again.
inline constexpr int kTermsVersion = 1;

// No token has a colon, so these are never taken for words.
inline constexpr std::string_view kHostTermPrefix = "h:";
inline constexpr std::string_view kAppTermPrefix = "a:";
inline constexpr std::string_view kPeerTermPrefix = "p:";

// Use one for each thread. After a few records it allocates no more.
class TermReader {
 public:
  // The tokens of all searchable text, and then the host, the app and the peer's address, each after its
  // prefix and in its own letter case. Terms can repeat. Valid until the next call.
  std::span<const std::string_view> terms_of(const Record& record);

 private:
  std::string text_;
  std::vector<std::string_view> terms_;
};

struct RequiredTerms {
  using AllOf = std::vector<std::string>;
  using AnyOf = std::vector<AllOf>;

  // Each must hold. With none, the terms rule no record out.
  std::vector<AnyOf> conditions;

  // `has` may wrongly say yes, as a Bloom filter does, and may speak for many records together.
  [[nodiscard]] bool are_met(const std::function<bool(const std::string& term)>& has) const;
};

}  // namespace ratchetlog
