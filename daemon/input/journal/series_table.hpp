// Sorts a journal's files into series (see series.hpp), and keeps each series' bookmark until its files have
// gone.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "daemon/config/input_config.hpp"
#include "daemon/input/journal/bookmarks.hpp"
#include "daemon/input/journal/folders.hpp"
#include "daemon/input/journal/series.hpp"

namespace ratchetlog::input {

// All series of one journal: which files are whose, which series have gone, and their bookmarks.
// Everything here throws Error.
class SeriesTable {
 public:
  // Refuses a journal that it may not read.
  SeriesTable(const ListenerConfig& config, JournalBookmarks bookmarks, JournalLosses& losses);

  int descriptor() const { return folders_.descriptor(); }

  // These end the life of what the accessors gave.
  void list_files();
  void take_changes();
  void settle_vanished();

  const std::vector<JournalSeries*>& all() const { return all_; }

  // Series that are in memory or have vanished. Their entries may turn up again in another.
  const std::vector<JournalSeries*>& movable() const { return movable_; }

  bool has_destroyed_file(std::uint64_t writer) const { return with_destroyed_file_.contains(writer); }

  // Its position has changed, and will be saved with the next entry.
  void note_moved(const JournalSeries& series);

  // Saves all positions for the record of `entry`, which `series` has just passed and which is delivered
  // next.
  void save(const JournalSeries& series, const Cursor& entry);

 private:
  // What has been read from the writer of a series that has vanished.
  struct Sequel {
    std::uint64_t realtime;
    bool accounts_for_it = false;
  };

  void assign(JournalFolders::Listing listing);
  std::uint64_t key_for(const JournalFile& file) const;
  bool add(std::uint64_t key);
  void forget(std::uint64_t key);
  void report_obstacles(std::set<std::string> obstacles);
  void index();

  JournalLosses& losses_;
  JournalBookmarks bookmarks_;
  JournalFolders folders_;
  std::map<std::uint64_t, JournalSeries> series_;
  std::vector<JournalSeries*> all_;
  std::vector<JournalSeries*> movable_;
  std::map<std::filesystem::path, JournalSeries*> by_newest_file_;
  std::map<std::uint64_t, Sequel> sequels_;
  std::set<std::uint64_t> destroyed_files_;
  std::set<std::uint64_t> with_destroyed_file_;   // Writers.
  std::set<std::uint64_t> with_unreadable_file_;  // Writers.
  std::set<std::string> obstacles_;
  std::vector<std::uint64_t> moved_;
  std::uint64_t last_saved_ = 0;  // The series of the last entry.
};

}  // namespace ratchetlog::input
