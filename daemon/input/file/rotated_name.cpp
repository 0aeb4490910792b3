#include "daemon/input/file/rotated_name.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "daemon/parse/scanner.hpp"

namespace ratchetlog {
namespace {

// The first member of `newness`. Those who change from numbers to dates leave the numbered files behind.
enum RotationKind : std::int64_t { kNumberedFile, kDatedFile, kCurrentFile };

bool begins_with_date(Scanner text) {
  const std::string_view digits = text.take_digits();
  if (digits.size() == 10) return true;  // Seconds since 1970, or a date and an hour.
  if (!digits.starts_with("19") && !digits.starts_with("20")) return false;
  return digits.size() >= 8 ||
         (digits.size() == 4 && text.take_one_of("-_.") && text.take_digits().size() == 2);
}

// Takes the number or the date from the end of `stem`.
std::optional<std::vector<std::int64_t>> take_rotation_suffix(std::string_view& stem) {
  if (stem.ends_with(".old")) {
    stem.remove_suffix(4);
    return std::vector<std::int64_t>{kNumberedFile, 0};
  }
  const std::size_t tail = stem.find_last_not_of("0123456789-_.T") + 1;
  for (std::size_t at = stem.find_first_of("-_.", tail); at != std::string_view::npos;
       at = stem.find_first_of("-_.", at + 1)) {
    Scanner text(stem.substr(at + 1));
    if (!begins_with_date(text)) continue;
    std::vector<std::int64_t> newness{kDatedFile};
    do {
      const std::string_view digits = text.take_digits();
      std::from_chars(digits.data(), digits.data() + digits.size(), newness.emplace_back());
    } while (text.take_one_of("-_.T"));
    stem = stem.substr(0, at);
    return newness;
  }
  const std::size_t dot = stem.rfind('.');
  const bool is_address = std::ranges::count(stem.substr(tail), '.') == 3 && Scanner::is_digit(stem[tail]);
  if (dot == std::string_view::npos || is_address) return std::nullopt;
  Scanner text(stem.substr(dot + 1));
  int number = 0;
  if (!text.take_number<1, 4>(number) || !text.at_end()) return std::nullopt;
  stem = stem.substr(0, dot);
  return std::vector<std::int64_t>{kNumberedFile, -number};
}

}  // namespace

std::string_view without_compression_suffix(std::string_view name) {
  for (const std::string_view suffix : {".gz", ".zst", ".xz", ".bz2"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  return name;
}

RotatedName RotatedName::of(std::string_view path) {
  path = without_compression_suffix(path);
  std::string_view stem = path;
  if (auto newness = take_rotation_suffix(stem)) return {std::string(stem), std::move(*newness)};
  // The suffix may stand before the extension.
  stem = path.substr(0, path.rfind('.'));
  const std::string_view extension = path.substr(stem.size());
  if (extension.find('/') == std::string_view::npos) {
    if (auto newness = take_rotation_suffix(stem))
      return {std::string(stem).append(extension), std::move(*newness)};
  }
  return {std::string(path), {kCurrentFile}};
}

}  // namespace ratchetlog
