// One `key = value`, from a file, from --set or from a listener's URL, and the ways to read its value.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "schema/base/error.hpp"
#include "schema/base/micros.hpp"

namespace ratchetlog {

// Each reader throws an Error that names the origin and the key.
struct Assignment {
  enum class Shape { kText, kList, kTable, kOther };

  std::string origin;  // "FILE:LINE", "--set" or "--listen".
  std::string key;
  std::filesystem::path base;  // What a relative path starts from.
  Shape shape = Shape::kText;
  std::string value;              // Numbers too are kept as text.
  std::vector<Assignment> parts;  // A list's items, which repeat its key, or a table's members.

  const std::string& text() const;
  std::uint64_t count(std::uint64_t least, std::uint64_t most) const;
  std::uint64_t size(std::uint64_t least, std::uint64_t most) const;
  Micros duration(Micros least, Micros most) const;
  bool flag() const;
  std::filesystem::path path() const;
  std::filesystem::path readable_file() const;

  // A lone value counts as a list of one.
  std::vector<Assignment> items() const;

  // Whether the value is one of the words for "no limit".
  bool is_unlimited() const;

  [[noreturn]] void reject(std::string_view cause) const;
  [[noreturn]] void reject_key(const std::vector<std::string_view>& valid) const;
};

std::string_view without_end_blanks(std::string_view text);

// In the largest unit that is exact: "64KiB".
std::string format_size(std::uint64_t bytes);

}  // namespace ratchetlog
