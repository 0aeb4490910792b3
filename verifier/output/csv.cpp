#include "verifier/output/csv.hpp"

#include <algorithm>
#include <array>

#include "schema/base/escape.hpp"

namespace ratchetlog {
namespace {

bool starts_formula(std::string_view text) {
  // The last four are the full-width forms, which East Asian editions take too.
  constexpr std::array<std::string_view, 8> kStarts{"=",      "+",      "-",      "@",
                                                    "\uff1d", "\uff0b", "\uff0d", "\uff20"};
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\"")));
  return std::ranges::any_of(kStarts, [&](std::string_view start) { return text.starts_with(start); });
}

}  // namespace

// Where a spreadsheet expects semicolons, a cell also starts after each of those.
void append_csv_text(std::string& out, std::string_view bytes) {
  if (bytes.empty()) return;
  const std::string text = printable(bytes);
  out += '"';
  for (std::size_t index = 0; index < text.size(); ++index) {
    if ((index == 0 || text[index - 1] == ';') && starts_formula(std::string_view(text).substr(index)))
      out += '\'';
    if (text[index] == '"') out += '"';
    text[index] == '\t' ? out += "\\t" : out += text[index];
  }
  out += '"';
}

}  // namespace ratchetlog
