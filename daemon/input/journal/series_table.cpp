#include "daemon/input/journal/series_table.hpp"

#include <algorithm>
#include <utility>

#include "daemon/input/journal/checksum.hpp"
#include "daemon/input/journal/start.hpp"

namespace ratchetlog::input {

SeriesTable::SeriesTable(const ListenerConfig& config, JournalBookmarks bookmarks, JournalLosses& losses)
    : losses_(losses), bookmarks_(std::move(bookmarks)), folders_(config.path) {
  JournalFolders::Listing listing = folders_.list();
  // A journal that looks empty would go unnoticed. A namespace is not worth leaving the rest unsealed.
  for (const auto& each : listing.unreadable) {
    if (!each.in_namespace) throw Error("{}", each.describe());
  }

  const auto last_entry = bookmarks_.last_entry();
  for (const SeriesPosition& position : bookmarks_.load()) {
    if (last_entry && position.last == last_entry->identity) last_saved_ = position.key;
    series_.try_emplace(position.key, position, losses_);
  }
  // If no series ends at the last entry, then 1.0.0 read it.
  const bool carry_over = last_entry && last_saved_ == 0;
  const bool first_look = series_.empty();

  for (int attempts_left = 3;; listing = folders_.list()) {
    try {
      assign(listing);
      if (carry_over) {
        start_after_cursor(all_, *last_entry, losses_);
      } else if (first_look && config.start_now) {
        start_at_newest(all_);
      }
      break;
    } catch (const JournalFileMoved&) {
      if (--attempts_left == 0) throw;
    }
  }
  for (JournalSeries* series : all_) {
    set_floor(*series, all_, first_look);
    if (carry_over) note_moved(*series);
  }
}

void SeriesTable::list_files() {
  assign(folders_.list());
  for (JournalSeries* series : all_) set_floor(*series, all_, false);
}

void SeriesTable::take_changes() {
  const JournalFolders::Changes changes = folders_.take_changes();
  const auto refreshed = [&](const std::filesystem::path& path) {
    const auto found = by_newest_file_.find(path);
    return found != by_newest_file_.end() && found->second->refresh();
  };
  if (changes.listing || !std::ranges::all_of(changes.written, refreshed)) list_files();
}

// Since systemd 254, the system's files, each user's and those in memory have one id, and are written side by
// side. A file that turns up after its series has moved on is read as a series of its own.
std::uint64_t SeriesTable::key_for(const JournalFile& file) const {
  const JournalHeader& header = *file.header;
  const std::uint64_t key = jenkins_hash(header.series_id + file.user + (file.in_memory ? " in memory" : ""));
  const std::uint64_t own_key = key ^ header.file_id;
  if (series_.contains(own_key)) return own_key;

  const auto series = series_.find(key);
  if (series == series_.end() || !file.has_entries()) return key;
  const SeriesPosition& position = series->second.position();
  if (header.first >= position.file_first || !position.has_skipped(header.first)) return key;
  const bool was_refused =
      std::ranges::count(position.skipped, SeriesPosition::Range{header.first, header.first}) > 0;
  return was_refused && !JournalReader(file).refusal().empty() ? key : own_key;
}

void SeriesTable::assign(JournalFolders::Listing listing) {
  std::map<std::uint64_t, std::vector<JournalFile>> files;
  std::vector<std::pair<std::uint64_t, const JournalFile*>> destroyed;
  with_unreadable_file_.clear();
  with_destroyed_file_.clear();
  destroyed_files_.clear();
  for (JournalFile& file : listing.files) {
    if (file.header) {
      const std::uint64_t key = key_for(file);
      files[key].push_back(std::move(file));
    } else if (file.error != 0) {
      with_unreadable_file_.insert(file.writer);
    } else if (file.size > 0 || file.rotated) {  // Otherwise it is only being created.
      destroyed.emplace_back(jenkins_hash(fmt::format("{} {}", file.writer, file.inode)), &file);
      destroyed_files_.insert(destroyed.back().first);
      with_destroyed_file_.insert(file.writer);
    }
  }
  for (auto& [key, series] : series_) {
    const std::uint64_t flags = series.position().flags;
    auto own = files.extract(key);
    series.set_files(own ? std::move(own.mapped()) : std::vector<JournalFile>());
    if (own) sequels_.erase(key);
    if (series.position().flags != flags) note_moved(series);
  }

  bool has_room = true;
  for (auto& [key, own] : files) {
    if (std::ranges::none_of(own, &JournalFile::has_entries)) continue;
    const bool came_late = series_.contains(key ^ own.front().header->file_id);
    has_room = has_room && add(key);
    if (!has_room) break;
    if (came_late) series_.at(key).position().floor = own.front().header->first - 1;
    series_.at(key).set_files(std::move(own));
  }
  for (const auto& [key, file] : destroyed) {
    if (series_.contains(key)) continue;
    has_room = has_room && add(key);
    if (!has_room) break;
    series_.at(key).position().set(SeriesPosition::kFinished, true);
    losses_.destroyed_header(*file);
  }
  index();

  std::set<std::string> obstacles;
  for (const auto& each : listing.unreadable) obstacles.insert(each.describe());
  if (!has_room) {
    obstacles.insert(fmt::format(
        "a log follows at most {} series of journal files; the rest wait until old files are removed",
        JournalBookmarks::kMostSeries));
  }
  report_obstacles(std::move(obstacles));
}

void SeriesTable::report_obstacles(std::set<std::string> obstacles) {
  for (const std::string& text : obstacles) {
    if (!obstacles_.contains(text)) losses_.obstacle(text);
  }
  obstacles_ = std::move(obstacles);
}

bool SeriesTable::add(std::uint64_t key) {
  while (!bookmarks_.reserve(key)) {
    const auto spare = std::ranges::find_if(series_, [&](const auto& each) {
      return each.second.has_vanished() && each.first != last_saved_ &&
             !destroyed_files_.contains(each.first);
    });
    if (spare == series_.end()) return false;
    const SeriesPosition& position = spare->second.position();
    if (!position.has(SeriesPosition::kFinished))
      losses_.vanished(spare->second.unread_when_vanished(), {.from = position.last.realtime});
    forget(spare->first);
  }
  note_moved(series_.try_emplace(key, SeriesPosition{.key = key}, losses_).first->second);
  return true;
}

void SeriesTable::forget(std::uint64_t key) {
  bookmarks_.release(key);
  std::erase(moved_, key);
  sequels_.erase(key);
  series_.erase(key);
}

void SeriesTable::index() {
  all_.clear();
  movable_.clear();
  by_newest_file_.clear();
  for (auto& [key, series] : series_) {
    all_.push_back(&series);
    if (series.has_vanished() || series.position().has(SeriesPosition::kInMemory))
      movable_.push_back(&series);
    if (!series.files().empty()) by_newest_file_[series.files().back().path] = &series;
  }
}

// Call it when all is read, since only then is it clear whether the entries were moved or are lost. A
// position is kept until its writer has gone on in other files, in case its own come back.
void SeriesTable::settle_vanished() {
  std::vector<std::uint64_t> obsolete;
  for (JournalSeries* series : movable_) {
    SeriesPosition& position = series->position();
    if (!series->has_vanished() || with_unreadable_file_.contains(position.writer)) continue;
    const auto sequel = sequels_.find(position.key);
    const bool has_sequel = sequel != sequels_.end();
    if (!position.has(SeriesPosition::kFinished)) {
      if (!position.has(SeriesPosition::kCopied) && !(has_sequel && sequel->second.accounts_for_it)) {
        losses_.vanished(series->unread_when_vanished(),
                         {position.last.realtime, has_sequel ? sequel->second.realtime : 0});
      }
      position.set(SeriesPosition::kFinished, true);
      note_moved(*series);
    }
    const bool was_never_read = position.file_id == 0 && !destroyed_files_.contains(position.key);
    if ((has_sequel || was_never_read) && position.key != last_saved_) obsolete.push_back(position.key);
  }
  // Until another series' move past the copies is saved, a restart needs these to know them again.
  const bool all_saved =
      std::ranges::all_of(moved_, [&](auto key) { return series_.at(key).has_vanished(); });
  if (obsolete.empty() || !all_saved) return;
  for (const std::uint64_t key : obsolete) forget(key);
  index();
}

void SeriesTable::note_moved(const JournalSeries& series) {
  const std::uint64_t key = series.position().key;
  if (std::ranges::find(moved_, key) == moved_.end()) moved_.push_back(key);
}

void SeriesTable::save(const JournalSeries& series, const Cursor& entry) {
  const SeriesPosition& position = series.position();
  for (const JournalSeries* other : movable_) {
    const SeriesPosition& gone = other->position();
    if (gone.writer != position.writer || !other->has_vanished()) continue;
    // The disk may only be unmounted.
    if (position.has(SeriesPosition::kInMemory) && !gone.has(SeriesPosition::kInMemory)) continue;

    Sequel& sequel = sequels_.try_emplace(gone.key, Sequel{entry.identity.realtime}).first->second;
    if (!gone.has(SeriesPosition::kInMemory)) {
      // What it lost has been counted as missing numbers.
      sequel.accounts_for_it |= series.shares_counter_with(*other) && entry.number > gone.number;
    } else if (!position.has(SeriesPosition::kInMemory)) {
      // journald has moved it to disk.
      sequel.accounts_for_it |= gone.last.boot == 0 || (entry.identity.boot == gone.last.boot &&
                                                        entry.identity.monotonic >= gone.last.monotonic);
    }
  }

  note_moved(series);
  for (const std::uint64_t key : moved_) bookmarks_.save(series_.at(key).position());
  moved_.clear();
  bookmarks_.save_last_entry(entry);
  last_saved_ = position.key;
}

}  // namespace ratchetlog::input
