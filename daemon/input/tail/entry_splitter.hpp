// Cuts the bytes of a growing file into entries: its lines, or runs of lines that belong together. What is
// unfinished waits in memory, so no position ever lies inside an entry.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "daemon/parse/framer.hpp"

namespace ratchetlog::input {

class EntrySplitter {
 public:
  struct Entry {
    Frame frame;
    std::uint64_t end;            // The offset after it.
    std::string_view before_end;  // The last FilePosition::kTail bytes of the file up to there.
  };

  struct Rules {
    std::size_t max_size;
    std::function<bool(std::string_view line)> starts_entry;  // If absent, every line does.
    std::function<void(const Entry&)> take;
  };

  EntrySplitter() = default;
  EntrySplitter(std::uint64_t offset, std::string before_offset)
      : offset_(offset), recent_(std::move(before_offset)) {}

  // Empty lines between entries, NULs that lead a line, a CR that ends it and a byte order mark are left out.
  void feed(std::string_view bytes, const Rules& rules);

  // Stop waiting for more lines of an entry, or also for the end of a line.
  void finish_entry(const Rules& rules);
  void finish_line(const Rules& rules);

  bool is_waiting() const { return line_length_ > 0 || !entry_.empty(); }

  // How far it was fed, and the last bytes of that.
  std::uint64_t offset() const { return offset_; }
  const std::string& recent() const { return recent_; }

 private:
  void add_to_line(std::string_view bytes, std::size_t max_size);
  void end_line(std::uint64_t end, std::string_view before_end, const Rules& rules);

  std::uint64_t offset_ = 0;
  std::string recent_;

  std::string line_;
  std::uint64_t line_length_ = 0;

  std::string entry_;
  std::size_t empty_lines_ = 0;  // Since the entry's last line.
  std::uint64_t entry_end_ = 0;
  std::string before_entry_end_;
};

}  // namespace ratchetlog::input
