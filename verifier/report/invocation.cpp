#include "verifier/report/invocation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "schema/base/calendar.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/typed_time.hpp"

namespace ratchetlog {
namespace {

bool needs_no_quotes(char each) {
  return (each >= 'a' && each <= 'z') || (each >= 'A' && each <= 'Z') || (each >= '0' && each <= '9') ||
         std::string_view("_-+./:,@%").find(each) != std::string_view::npos;
}

// Browsers copy a no-break space as a space, and a terminal takes a pasted tab for a key.
bool survives_copying(std::string_view bytes) {
  return printable(bytes) == bytes && bytes.find('\t') == std::string_view::npos &&
         bytes.find("\xc2\xa0") == std::string_view::npos;
}

}  // namespace

std::string shell_word(std::string_view bytes) {
  if (!bytes.empty() && std::ranges::all_of(bytes, needs_no_quotes)) return std::string(bytes);
  const bool is_literal = survives_copying(bytes);
  std::string word = is_literal ? "'" : "$'";
  for (const char each : bytes) {
    if (is_literal && each == '\'') {
      word += "'\\''";
    } else if (is_literal || (each >= ' ' && each <= '~' && each != '\'' && each != '\\')) {
      word += each;
    } else {
      word += fmt::format("\\{:03o}", static_cast<unsigned char>(each));
    }
  }
  return word + "'";
}

std::vector<std::string> repeatable_command(const std::vector<std::string>& stores,
                                            const std::vector<GivenOption>& options, Micros now) {
  std::vector<std::string> pieces{"ratchetlog report"};
  for (const std::string& store : stores)
    pieces.push_back(shell_word(store.starts_with('-') ? "./" + store : store));
  for (const GivenOption& option : options) {
    const bool is_time = option.kind == GivenOption::Kind::kTime;
    const std::string value =
        is_time ? format_instant(parse_typed_time(option.value, now).instant) : option.value;
    pieces.push_back(option.kind == GivenOption::Kind::kFlag
                         ? option.name
                         : option.name + (value.starts_with('-') ? "=" : " ") + shell_word(value));
  }
  return pieces;
}

}  // namespace ratchetlog
