// How far one series of journal files has been read. Stored in a bookmark, so fields keep their order.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/input/journal/cursor.hpp"

namespace ratchetlog::input {

struct SeriesPosition {
  enum Flag : std::uint8_t {
    kByJournald = 1,  // These two are as in JournalFile.
    kInMemory = 2,
    kAtEntry = 4,   // `last` is the entry with this `number`, which is not so after a loss.
    kFinished = 8,  // No entry is expected, so it is no loss if its files go.
    kCopied = 16,   // A copy of `last` has been passed in another series.
  };
  struct Range {
    std::uint64_t first;
    std::uint64_t last;

    bool operator==(const Range&) const = default;
  };

  std::uint64_t key = 0;
  std::uint64_t writer = 0;
  std::uint64_t flags = 0;
  std::uint64_t file_id = 0;  // The file being read, or 0 before the first.
  std::uint64_t file_first = 0;
  std::uint64_t taken = 0;   // How many of that file's entries are read, or reported as lost.
  std::uint64_t number = 0;  // Of the last of those, or of the file before.
  std::uint64_t floor = 0;   // Numbers up to this one may have been removed before the daemon first looked.
  std::uint64_t unreported = 0;  // Missing entries that no event has counted yet.
  EntryIdentity last;
  std::uint64_t since = 0;     // The monotonic time from which it holds the entries of `last`'s boot.
  std::vector<Range> skipped;  // A file that starts at one of these numbers has not been read.

  bool has(Flag flag) const { return (flags & flag) != 0; }
  void set(Flag flag, bool on) { flags = on ? flags | flag : flags & ~std::uint64_t{flag}; }

  // Keeps the first range and the latest few.
  void note_skipped(Range range);
  bool has_skipped(std::uint64_t wanted) const;

  // Appends each number in hex, after a space.
  void write_to(std::string& text) const;
  static std::optional<SeriesPosition> parse(std::string_view text);
};

}  // namespace ratchetlog::input
