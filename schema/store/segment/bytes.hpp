// Where a segment's bytes are: in memory or in a file.
#pragma once

#include <filesystem>
#include <functional>

#include "schema/base/bytes.hpp"

namespace ratchetlog {

struct SegmentBytes {
  std::uint64_t size = 0;

  // For any thread, and only within `size`. Throws Error if they cannot be had.
  std::function<Buffer(std::uint64_t offset, std::size_t count)> read;

  static SegmentBytes in_memory(Buffer bytes);

  // It keeps no file open, so a check can take any number of them. Reading throws if the file has changed.
  // Never use it on an SQLite store that this process has open: closing a file drops the process's locks on
  // it.
  static SegmentBytes in_file(const std::filesystem::path& file);

  // Whether they begin like a segment of any format.
  [[nodiscard]] bool have_title() const;
};

}  // namespace ratchetlog
