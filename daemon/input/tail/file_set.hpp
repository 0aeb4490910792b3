// All files that one listener follows. It works out what rotation has done since it last looked: which text
// has moved, which is gone, and which is new. docs/reference/inputs.md has the rules.
#pragma once

#include <list>

#include "daemon/input/tail/followed_file.hpp"

namespace ratchetlog::input {

class FileSet {
 public:
  // Of all listeners together. A seal may repeat all their bookmarks, and has 1 MiB for that.
  static constexpr std::size_t kMostFiles = 1024;

  // Nothing in `log_folder` is ever read. Throws Error.
  FileSet(TailContext& context, std::string pattern, const std::filesystem::path& log_folder,
          bool starts_now);

  // Returns the files that match. What goes wrong is sealed as an event, once for as long as it lasts.
  FileListing scan();

  // They stay until the next scan.
  std::list<FollowedFile>& files() { return files_; }

  // Runs an action that may throw Error, and makes that an event.
  void guarded(const std::function<void()>& action);

  // Closes the file if too many are open.
  void spare_descriptor(FollowedFile& file);

 private:
  // The ids of the files that are being followed.
  std::set<std::uint64_t> taken() const;

  std::set<std::uint64_t> find_copies(const FileListing& listing);
  void find_moved_text(const FileListing& listing);
  bool is_over(FollowedFile& followed, const FileListing& listing);
  bool is_text(const FileStatus& file);
  void add(const FileStatus& file);
  void complain(const std::string& problem);

  TailContext& context_;
  const std::string pattern_;
  const std::string log_folder_;
  bool starts_at_ends_;
  std::list<FollowedFile> files_;
  std::map<std::uint64_t, std::uint64_t> not_text_;  // Their sizes, by id.
  std::set<std::string> problems_;
  std::set<std::string> earlier_problems_;
  bool has_matched_ = false;
  bool is_short_of_slots_ = false;
  std::optional<Micros> scanned_at_;
  bool follows_pause_ = true;  // This scan is the first, or the last was long ago.
};

}  // namespace ratchetlog::input
