// A series is the journal files that were rotated into one another. This reads one in the order of its
// entries' numbers, which no clock affects.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "daemon/input/journal/losses.hpp"
#include "daemon/input/journal/position.hpp"
#include "daemon/input/journal/reader.hpp"

namespace ratchetlog::input {

// Files that were rotated into one another, read in the order of their entries' numbers. No clock bears on
// that order. It reads only as far as the headers went when they were last read.
//
// Whatever opens a file throws as JournalReader does.
class JournalSeries {
 public:
  // What comes next: an entry, entries that cannot be read, or those and then an entry.
  struct Next {
    const JournalFile* file;
    std::uint64_t first;  // The numbers that it covers. None, if an empty file only shows how far they went.
    std::uint64_t last;
    std::uint64_t realtime;
    std::uint64_t unreadable = 0;
    std::optional<Cursor> entry;
  };

  JournalSeries(SeriesPosition position, JournalLosses& losses)
      : position_(std::move(position)), losses_(losses) {}

  const SeriesPosition& position() const { return position_; }
  SeriesPosition& position() { return position_; }

  // Those with entries, oldest first.
  const std::vector<JournalFile>& files() const { return files_; }

  // All files that it has, in any order. They have headers.
  void set_files(std::vector<JournalFile> files);
  bool has_vanished() const { return files_.empty() && !empty_file_; }

  // Reads the newest file's header again. False if the folders must be listed instead.
  bool refresh();

  // Whether the other's numbers come from the same counter, and so explain holes in this one's.
  bool shares_counter_with(const JournalSeries& other) const;

  // Null at the end. Valid until any other call that is not const.
  const Next* peek();
  bool has_peeked() const { return next_ || at_end_; }

  // Requires the file to have stayed open since peek(). False if fields are damaged.
  [[nodiscard]] bool read(JournalEntry& entry) { return reader_->read(*next_->entry, entry); }

  // Moves past what peek() gave, and reports what could not be read.
  void advance();

  // Counts all up to that entry of one of its files as read, or without one, all before the file.
  void start_after(const JournalFile& file, const std::optional<Cursor>& entry);

  // Whether it has the entry `wanted`, which is from the same boot as `neighbour`.
  bool holds(const EntryIdentity& wanted, const Cursor& neighbour) const;

  // How many entries it was known to have left when its files went.
  std::uint64_t unread_when_vanished() const { return unread_when_vanished_; }

  bool is_open() const { return reader_ != nullptr; }
  void close() { reader_.reset(); }
  void forget_peek();

 private:
  bool is_current(const JournalFile& file) const { return file.header->file_id == position_.file_id; }
  const JournalFile* current_file() const;
  std::uint64_t unread() const;
  void begin_file(const JournalFile& file);
  void open_file(const JournalFile& file);
  void rewind_into(const JournalFile& file);
  std::optional<Next> next_in(const JournalFile& file);

  SeriesPosition position_;
  JournalLosses& losses_;
  std::string series_id_;  // Empty if it has had no file in this run.
  std::vector<JournalFile> files_;
  std::optional<JournalFile> empty_file_;
  std::unique_ptr<JournalReader> reader_;  // Of the current file.
  std::string refusal_;
  std::optional<Next> next_;
  bool at_end_ = false;
  std::uint64_t unread_when_vanished_ = 0;
};

}  // namespace ratchetlog::input
