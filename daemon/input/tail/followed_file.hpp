// One run of log text and the position in it. Rotation may move that text to another name, or copy it into
// another file, and this follows it there.
#pragma once

#include "daemon/input/common/bookmark_slots.hpp"
#include "daemon/input/tail/entry_splitter.hpp"
#include "daemon/input/tail/listing.hpp"
#include "daemon/input/tail/marks.hpp"
#include "daemon/input/tail/position.hpp"
#include "daemon/parse/line_parser.hpp"

namespace ratchetlog::input {

// What the files of one listener share.
struct TailContext {
  RecordSink& sink;
  ContentMarks marks;
  BookmarkSlots slots;
  TimeZone zone;
  std::size_t max_message = 0;
  std::function<bool(std::string_view line)> starts_entry;
  Micros now = 0;  // By the loop's clock.
};

// Its calls throw Error if a file cannot be read.
class FollowedFile {
 public:
  // What a file holds of the text that was sealed.
  enum class Likeness { kNone, kStart, kAll };

  // It is in no file until move_to().
  FollowedFile(TailContext& context, std::string slot, FilePosition position);

  Likeness likeness_of(const FileStatus& file) const;

  // Reads on from there. False if the file has changed meanwhile.
  bool move_to(const FileStatus& file, std::uint64_t offset);

  // Looks whether its file still has what was read, and where it is. `listed` is that file, if it was listed.
  void refresh(const FileStatus* listed);

  // Delivers the entries in one more buffer, and returns its size.
  std::size_t read_some();

  // Delivers what waits for the rest of its line or entry, if that has not come in time.
  void settle();
  void finish_entry() { splitter_.finish_entry(rules()); }

  // Its file is gone. Delivers all that waits, and keeps the position in case that very file comes back.
  void abandon();
  bool is_abandoned() const { return is_abandoned_; }

  // Delivers all that waits, and frees its bookmark.
  void retire();

  // Unless only the descriptor keeps its file.
  void close();

  // False if its file was truncated, rewritten or not found.
  bool is_in_file() const { return is_in_file_; }
  bool is_deleted() const { return file_.path.empty(); }
  bool is_open() const { return open_.has_value(); }
  bool has_unread() const { return is_in_file_ && had_unread(); }
  bool had_unread() const { return splitter_.offset() < file_.size; }
  bool is_waiting() const { return splitter_.is_waiting(); }
  Micros quiet_for() const { return context_.now - grew_at_; }
  const FileStatus& file() const { return file_; }
  const FilePosition& position() const { return position_; }

 private:
  EntrySplitter::Rules rules();
  void deliver(const EntrySplitter::Entry& entry);
  void mark(std::uint64_t offset, std::string_view before_offset);
  bool ensure_open();
  bool has_same_start() const { return open_ && open_->read(0, head_.size()) == head_; }

  TailContext& context_;
  std::string slot_;
  FilePosition position_;
  std::string name_;  // The peer of its records.
  FileStatus file_;
  std::optional<OpenFile> open_;
  bool is_in_file_ = false;
  bool is_abandoned_ = false;
  std::string head_;  // As much of the file's start as a mark covers.
  EntrySplitter splitter_;
  LineParser lines_;
  Micros received_at_ = 0;
  Micros grew_at_;
};

}  // namespace ratchetlog::input
