#include "schema/base/armour.hpp"

#include <algorithm>

#include "schema/base/codecs.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/base/version.hpp"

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

Unarmoured read_armoured(std::string_view kind, std::string_view saved,
                         const std::function<bool(Bytes)>& decode) {
  const std::vector<std::string> lines = tidy_lines(saved);
  const std::string title = fmt::format("ratchetlog {} 1", kind);
  const auto start = std::ranges::find(lines, title);
  for (const std::string& line : std::span(lines.begin(), start)) refuse_newer_format(line, kind);
  if (start == lines.end()) return Unarmoured::kHasNoTitle;
  if (std::count(start, lines.end(), title) > 1)
    throw Error("holds more than one {}; give each a file", kind);

  constexpr std::string_view kBase64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
  auto end = std::find_if(start + 1, lines.end(), [&](const std::string& line) {
    return line.find_first_not_of(kBase64) != line.npos;
  });
  std::string joined;
  for (const std::string& line : std::span(start + 1, end)) joined += line;

  // Closing lines such as "Thanks" look like base64 too, so only the content can say where it ends.
  constexpr int kMostClosingWords = 8;
  for (int dropped = 0; dropped <= kMostClosingWords && !joined.empty(); ++dropped) {
    if (const auto content = from_base64(joined); content && decode(*content)) return Unarmoured::kWhole;
    joined.resize(joined.size() - (--end)->size());
  }
  return Unarmoured::kDamaged;
}

}  // namespace ratchetlog
