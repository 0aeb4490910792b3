#include "schema/base/saved_text.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <locale>
#include <memory>

#include "schema/base/error.hpp"
#include "schema/base/file_io.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kMaxSavedLines = 1000;

std::string with_plain_spaces(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  std::string plain;
  for (std::size_t at = 0; (at = text.find(kNoBreakSpace)) != std::string_view::npos;) {
    plain.append(text.substr(0, at)).append(" ");
    text.remove_prefix(at + kNoBreakSpace.size());
  }
  return plain.append(text);
}

// `saved` starts with its byte order mark. iconv would load a module, which the static verifier cannot.
std::optional<std::string> from_utf16(std::string_view saved) {
  if (saved.size() % 2 != 0) return std::nullopt;
  const std::size_t high = saved.starts_with('\xfe') ? 0 : 1;
  std::u16string units;
  for (std::size_t at = 2; at < saved.size(); at += 2) {
    units += static_cast<char16_t>(static_cast<unsigned char>(saved[at + high]) << 8 |
                                   static_cast<unsigned char>(saved[at + 1 - high]));
  }
  std::u8string text(3 * units.size(), u8'\0');
  std::mbstate_t state{};
  const char16_t* in = nullptr;
  char8_t* out = nullptr;
  std::use_facet<std::codecvt<char16_t, char8_t, std::mbstate_t>>(std::locale::classic())
      .out(state, units.data(), units.data() + units.size(), in, text.data(), text.data() + text.size(), out);
  if (in != units.data() + units.size()) return std::nullopt;
  return std::string(text.data(), out);
}

}  // namespace

std::string read_small_file(const std::filesystem::path& path, std::size_t limit) {
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"), close);
  if (!file) fail_on(path);

  std::string content;
  std::array<char, 4096> block;
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), file.get())) {
    content.append(block.data(), size);
    if (content.size() > limit)
      throw Error("{}: larger than {} bytes; is it the right file?", path.string(), limit);
  }
  if (std::ferror(file.get()) != 0) fail_on(path);
  return content;
}

std::optional<std::string> as_utf8(std::string_view saved) {
  if (saved.starts_with("\xef\xbb\xbf")) saved.remove_prefix(3);
  if (saved.starts_with("\xff\xfe") || saved.starts_with("\xfe\xff")) return from_utf16(saved);
  return std::string(saved);
}

std::vector<std::string> tidy_lines(std::string_view saved) {
  const std::string text = with_plain_spaces(as_utf8(saved).value_or(""));
  saved = text;

  std::vector<std::string> lines;
  for (std::size_t start = 0;
       (start = saved.find_first_not_of(" \t\r\n", start)) != std::string_view::npos;) {
    const std::string_view line = saved.substr(start, saved.find_first_of("\r\n", start) - start);
    if (lines.size() == kMaxSavedLines)
      throw Error("has over {} lines; is it the right file?", kMaxSavedLines);
    lines.emplace_back(line.substr(0, line.find_last_not_of(" \t") + 1));
    start += line.size();
  }
  return lines;
}

}  // namespace ratchetlog
