// A range of numbers, as queries take it and findings name it.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>

namespace ratchetlog {

// Record, seal or period numbers, or times. Inclusive, so that it can reach both ends of what a row id can
// be.
struct RowSpan {
  std::int64_t first = std::numeric_limits<std::int64_t>::min();
  std::int64_t last = std::numeric_limits<std::int64_t>::max();

  // From `begin` to just before `end`; nothing if that is empty.
  static std::optional<RowSpan> between(std::int64_t begin, std::int64_t end) {
    return begin < end ? std::optional(RowSpan{begin, end - 1}) : std::nullopt;
  }
  static RowSpan only(std::int64_t number) { return {number, number}; }

  bool contains(std::int64_t number) const { return first <= number && number <= last; }
  bool overlaps(RowSpan other) const { return first <= other.last && other.first <= last; }
  bool operator==(const RowSpan&) const = default;
};

}  // namespace ratchetlog
