// One listener's positions, in the log's bookmarks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "daemon/input/common/bookmark_slots.hpp"
#include "daemon/input/journal/position.hpp"

namespace ratchetlog::input {

class JournalBookmarks {
 public:
  // A seal may repeat them all, and has 1 MiB for that.
  static constexpr std::size_t kMostSeries = 2048;

  JournalBookmarks(RecordSink& sink, std::string url);

  // Call it once, first.
  std::vector<SeriesPosition> load();

  // Takes a name for a series. False if there is none left.
  [[nodiscard]] bool reserve(std::uint64_t key);

  // These take effect with the record that is delivered next.
  void save(const SeriesPosition& position);
  void release(std::uint64_t key);

  // The last entry that was delivered, under the listener's URL. It is all that 1.0.0 keeps and reads.
  std::optional<Cursor> last_entry() const;
  void save_last_entry(const Cursor& cursor) { sink_.set_bookmark(url_, cursor.text); }

 private:
  RecordSink& sink_;
  std::string url_;
  BookmarkSlots slots_;
  std::map<std::uint64_t, std::string> names_;
  std::string place_;
};

}  // namespace ratchetlog::input
