// Appends a number to a string without allocating.
#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

namespace ratchetlog {

// For text that is made per message: no allocation once `text` has grown. fmt::format_to would do, but
// clang 14 cannot link it against a libfmt that g++ built.
inline void append_decimal(std::string& text, std::string_view prefix, std::uint64_t number) {
  std::array<char, 20> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), number).ptr;
  text.append(prefix).append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

}  // namespace ratchetlog
