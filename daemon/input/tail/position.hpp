// How far a file has been sealed, and how to know that file again. docs/format.md gives its form in a
// bookmark.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace ratchetlog::input {

struct FilePosition {
  // How many bytes the two marks cover, at most.
  static constexpr std::size_t kHead = 1024;
  static constexpr std::size_t kTail = 256;

  std::uint16_t key_id = 0;
  std::uint64_t file = 0;  // FileStatus::id.
  std::uint64_t offset = 0;
  std::uint64_t head_mark = 0;  // Of the file's start, as far as `offset`.
  std::uint64_t tail_mark = 0;  // Of what lies before `offset`.
  std::string path;             // Where it was last seen.

  std::string text() const;
  static std::optional<FilePosition> parse(const std::string& text);
};

}  // namespace ratchetlog::input
