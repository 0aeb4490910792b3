#include "schema/text/armour.hpp"

#include "schema/format/version.hpp"
#include "schema/text/codecs.hpp"
#include "schema/text/saved_text.hpp"

namespace ratchetlog {

std::string armoured(std::string_view kind, Bytes content) {
  // Large contents get longer lines, as readers limit their number.
  const std::size_t per_line = 57 * (1 + content.size() / (57 * 900));
  std::string text = fmt::format("ratchetlog {} 1\n", kind);
  for (std::size_t start = 0; start < content.size(); start += per_line) {
    text += to_base64(content.subspan(start, std::min(per_line, content.size() - start))) + "\n";
  }
  return text;
}

Armoured read_armoured(std::string_view kind, std::string_view saved) {
  const std::vector<std::string> lines = tidy_lines(saved);
  if (lines.empty()) return {};
  refuse_newer_format(lines.front(), kind);
  if (lines.front() != fmt::format("ratchetlog {} 1", kind)) return {};
  std::string joined;
  for (const std::string& line : std::span(lines).subspan(1)) joined += line;
  return {true, from_base64(joined)};
}

}  // namespace ratchetlog
