// Small text files that people carry from host to host: keys, checkpoints and settings.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/base/error.hpp"

namespace ratchetlog {

// Throws Error, naming the file, if it cannot be read or is larger than `limit`.
std::string read_small_file(const std::filesystem::path& path, std::size_t limit);

// Runs `work`, and puts `origin` before the text of any Error.
template <typename Work>
auto naming_in_errors(std::string_view origin, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error("{}: {}", origin, error.what());
  }
}

template <typename Parse>
auto parse_small_file(const std::filesystem::path& path, std::size_t limit, Parse parse) {
  const std::string text = read_small_file(path, limit);
  return naming_in_errors(path.string(), [&] { return parse(text); });
}

// Without a byte order mark, and turned from UTF-16 if that was its mark. Nothing for broken UTF-16.
std::optional<std::string> as_utf8(std::string_view saved);

// The lines that hold something, without what editors, mail and Windows add: a byte order mark,
// UTF-16, carriage returns, no-break spaces, and blanks at either end. Throws Error if there are very many.
std::vector<std::string> tidy_lines(std::string_view saved);

}  // namespace ratchetlog
