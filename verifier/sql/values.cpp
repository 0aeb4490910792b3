#include "verifier/sql/values.hpp"

#include "schema/base/calendar.hpp"

namespace ratchetlog {

std::optional<Micros> parse_instant(std::string_view text) {
  constexpr std::string_view kShape = "0000-00-00T00:00:00.000000Z";
  if (text.size() != kShape.size()) return std::nullopt;
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (kShape[index] == '0' ? text[index] < '0' || text[index] > '9' : text[index] != kShape[index])
      return std::nullopt;
  }
  const auto number = [&](std::size_t start, std::size_t size) {
    int value = 0;
    for (const char digit : text.substr(start, size)) value = 10 * value + (digit - '0');
    return value;
  };
  return to_instant(
      {number(0, 4), number(5, 2), number(8, 2), number(11, 2), number(14, 2), number(17, 2), number(20, 6)});
}

}  // namespace ratchetlog
