// How often each value of a host, an app or a field was seen, in bounded memory.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "verifier/output/json.hpp"

namespace ratchetlog::serve {

class ValueCounts {
 public:
  explicit ValueCounts(std::size_t most_values = 50'000) : most_values_(most_values) {}

  // The count of a value that is listed is exact. One that comes when there is no room is never listed.
  void add(std::string_view value, std::int64_t count = 1) {
    if (value.empty()) return;
    total_ += count;
    if (const auto known = counts_.find(value); known != counts_.end()) {
      known->second += count;
    } else if (counts_.size() < most_values_ && value.size() <= kLongestValue) {
      counts_.emplace(value, count);
    }
  }

  // The commonest first. `total` covers the others too.
  Json as_json(std::size_t most_listed) const {
    std::vector<std::pair<std::string_view, std::int64_t>> values(counts_.begin(), counts_.end());
    std::ranges::stable_sort(values, std::greater(), [](const auto& value) { return value.second; });
    values.resize(std::min(values.size(), most_listed));
    return {{"total", total_}, {"values", values}};
  }

 private:
  static constexpr std::size_t kLongestValue = 255;

  std::size_t most_values_;
  std::int64_t total_ = 0;
  std::map<std::string, std::int64_t, std::less<>> counts_;
};

}  // namespace ratchetlog::serve
