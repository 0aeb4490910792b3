// Reports journal entries that can no longer be read: it counts them, and seals an event that says which and
// why.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "daemon/input/common/input_context.hpp"
#include "daemon/input/journal/file.hpp"

namespace ratchetlog::input {

// Words and counts what a journal has lost, in sealed events.
class JournalLosses {
 public:
  // The real times of the entries before and after a loss. Either is 0 if it is not known.
  struct Span {
    std::uint64_t from = 0;
    std::uint64_t to = 0;
  };

  JournalLosses(InputContext& context, std::string url) : context_(context), url_(std::move(url)) {}

  // Numbers that no file has. `perhaps_damaged` if they may be those of unreadable entries.
  void missing(std::uint64_t writer, std::uint64_t count, Span span, bool perhaps_damaged,
               std::string_view ending = {});

  // Entries that a header counts, and that cannot be read.
  void unreadable(const JournalFile& file, std::uint64_t count, Span span, std::string_view reason);

  // A series' files are gone. `known` of their entries had not been read, and there may have been more.
  void vanished(std::uint64_t known, Span span);

  void destroyed_header(const JournalFile& file);
  void replaced(const JournalFile& file, Span span);
  void damaged_fields(const JournalFile& file, std::uint64_t realtime);

  // Something that keeps entries from being read for now.
  void obstacle(std::string_view text);

 private:
  void report_gap(std::string_view text, Span span, std::string_view ending = {});

  InputContext& context_;
  std::string url_;
  // By writer. Where files share a counter, a damaged entry first shows as a missing number.
  std::map<std::uint64_t, std::uint64_t> counted_as_missing_;
  std::map<std::uint64_t, Micros> quiet_until_;
};

}  // namespace ratchetlog::input
