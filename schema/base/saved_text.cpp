#include "schema/base/saved_text.hpp"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdio>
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

std::optional<std::string> from_utf16(std::string units) {
  std::string text(2 * units.size(), '\0');
  char* in = units.data();
  char* out = text.data();
  std::size_t in_left = units.size();
  std::size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left != 0) return std::nullopt;
  text.resize(text.size() - out_left);
  return text;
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
  if (saved.starts_with("\xff\xfe") || saved.starts_with("\xfe\xff")) return from_utf16(std::string(saved));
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
