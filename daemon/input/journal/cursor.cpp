#include "daemon/input/journal/cursor.hpp"

#include <fmt/core.h>

#include <charconv>
#include <string_view>
#include <utility>

#include "daemon/input/journal/checksum.hpp"

namespace ratchetlog::input {
namespace {

std::string_view cursor_part(std::string_view cursor, std::string_view prefix) {
  const std::size_t start = cursor.find(prefix);
  if (start == std::string_view::npos) return "";
  cursor.remove_prefix(start + prefix.size());
  return cursor.substr(0, cursor.find(';'));
}

std::uint64_t cursor_number(std::string_view cursor, std::string_view prefix) {
  const std::string_view digits = cursor_part(cursor, prefix);
  std::uint64_t number = 0;
  std::from_chars(digits.begin(), digits.end(), number, 16);
  return number;
}

}  // namespace

Cursor::Cursor(std::string cursor_text)
    : text(std::move(cursor_text)),
      series(jenkins_hash(cursor_part(text, "s="))),
      number(cursor_number(text, ";i=")),
      checksum(cursor_number(text, ";x=")),
      identity{short_hash(cursor_part(text, ";b=")), cursor_number(text, ";m="), cursor_number(text, ";t="),
               checksum >> 32} {}

std::string Cursor::in_same_boot(std::uint64_t monotonic) const {
  return fmt::format("b={};m={:x}", cursor_part(text, ";b="), monotonic);
}

}  // namespace ratchetlog::input
