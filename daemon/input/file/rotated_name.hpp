// What a file's name says about its place in a rotation: auth.log.2.gz, messages-20250304,
// app.2025-03-04.log.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ratchetlog {

// Without .gz, .xz, .bz2 or .zst at its end.
std::string_view without_compression_suffix(std::string_view name);

struct RotatedName {
  static RotatedName of(std::string_view path);

  std::string family;                 // The path of the file that is being written.
  std::vector<std::int64_t> newness;  // Within a family, the smaller is the older.
};

}  // namespace ratchetlog
