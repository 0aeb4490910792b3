// Reads all series of a journal as one stream, the oldest entry first. Each entry comes once, or its loss is
// reported: it finds numbers that no file has, and passes over entries that were read before they were moved.
// Everything here throws Error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "daemon/input/journal/series_table.hpp"

namespace ratchetlog::input {

class JournalMerger {
 public:
  enum class Step : std::uint8_t { kEntry, kNothingYet, kEnd };

  JournalMerger(InputContext& context, const ListenerConfig& config, const std::string& url);

  // Readable when the journal has changed.
  int descriptor() const { return table_.descriptor(); }

  // Call one of these before a run of steps. The second also finds what the kernel has not announced.
  void take_changes();
  void list_files();

  // After kEntry the bookmarks are set, and `entry` must be the next record to be delivered.
  Step step(JournalEntry& entry);

 private:
  using Next = JournalSeries::Next;

  Step try_step(JournalEntry& entry);
  void start_over();
  const Next* peek(JournalSeries& series);
  JournalSeries* choose();
  JournalSeries* original_in_memory(JournalSeries& series);
  const SeriesPosition& furthest_on_counter(const JournalSeries& series) const;
  std::uint64_t numbers_missing_before(const JournalSeries& series, const Next& next) const;
  void note_missing(JournalSeries& series, const Next& next, std::uint64_t count);
  void report_held_back();
  bool is_copy(const JournalSeries& series, const Cursor& entry);

  JournalLosses losses_;
  SeriesTable table_;
  std::size_t most_open_;
  bool must_list_ = false;
  std::vector<JournalSeries*> pending_;  // Those that may have more.
  std::deque<JournalSeries*> open_;

  // These are by the keys of series.
  std::map<std::uint64_t, std::uint64_t>
      listed_after_;  // The folders were listed after this number was written.
  std::set<std::uint64_t> with_recent_gap_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, bool> holds_last_of_;
};

}  // namespace ratchetlog::input
