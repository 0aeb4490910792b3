#include "daemon/input/tail/file_set.hpp"

#include <algorithm>

#include "daemon/input/file/compression.hpp"
#include "daemon/input/file/encoding.hpp"

namespace ratchetlog::input {
namespace {

// An open file can be read to its end after it is deleted. Connections leave a few hundred descriptors.
constexpr std::ptrdiff_t kMostOpenFiles = 64;
constexpr Micros kKeepOpen = kMinute;

// Its program may write on until it is told to open the new file.
constexpr Micros kKeepDeleted = 5 * kSecond;

// A file that is gone may be on a file system that is not mounted just now.
constexpr Micros kWaitForReturn = kHour;

// Scans that are further apart than this may have missed a rotation.
constexpr Micros kLongPause = 10 * kSecond;

class FileSample final : public ratchetlog::Source {
 public:
  explicit FileSample(std::string_view bytes) : bytes_(bytes) {}
  std::string_view next() override { return std::exchange(bytes_, {}); }

 private:
  std::string_view bytes_;
};

bool looks_like_text(Lookahead& sample) {
  try {
    require_text(sample);
    return true;
  } catch (const BadInput&) {
    return false;
  }
}

// Such as copytruncate makes, perhaps still growing, before it empties the original.
bool is_copy_of(const FileStatus& copy, const FileStatus& original) {
  const std::string_view name = unrotated(original.path);
  if (name.empty() || copy.id == original.id || copy.born < original.born ||
      copy.path.size() <= name.size() || !copy.path.starts_with(name)) {
    return false;
  }
  const std::size_t size = std::min<std::uint64_t>(copy.size, FilePosition::kHead);
  const auto one = OpenFile::open(copy);
  const auto other = OpenFile::open(original);
  return one && other && one->read(0, size) == other->read(0, size) &&
         one->read(copy.size - size, size) == other->read(copy.size - size, size);
}

std::uint64_t end_of_last_line(const FileStatus& file) {
  const auto opened = OpenFile::open(file);
  const std::size_t size = std::min<std::uint64_t>(file.size, 64 << 10);
  return opened ? file.size - size + (opened->read(file.size - size, size).rfind('\n') + 1) : 0;
}

}  // namespace

FileSet::FileSet(TailContext& context, std::string pattern, const std::filesystem::path& log_folder,
                 bool starts_now)
    : context_(context),
      pattern_(std::move(pattern)),
      log_folder_(std::filesystem::canonical(log_folder) / ""),
      starts_at_ends_(starts_now && context.marks.is_new()) {
  std::vector<BookmarkSlots::Slot> slots = context.slots.load();
  const bool has_no_bookmarks = slots.empty();
  for (const std::string& place : context.marks.first_places()) {
    if (const auto name = has_no_bookmarks ? context.slots.reserve() : std::nullopt)
      slots.push_back({*name, place});
  }
  for (const auto& [slot, place] : slots) {
    if (const auto position = FilePosition::parse(place)) {
      files_.emplace_back(context, slot, *position);
    } else {
      context.slots.release(slot);
    }
  }
  if (!context.marks.is_new()) return;

  std::vector<std::string> first_places;
  if (starts_at_ends_) {
    scan();
    for (const FollowedFile& followed : files_) first_places.push_back(followed.position().text());
  }
  context.marks.save(first_places);
}

void FileSet::complain(const std::string& problem) {
  if (problems_.insert(problem).second && !earlier_problems_.contains(problem))
    context_.sink.report("input-error", problem);
}

void FileSet::guarded(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    complain(error.what());
  }
}

void FileSet::spare_descriptor(FollowedFile& file) {
  if (!file.is_open()) return;
  if (file.quiet_for() >= kKeepOpen || std::ranges::count_if(files_, &FollowedFile::is_open) > kMostOpenFiles)
    file.close();
}

std::set<std::uint64_t> FileSet::taken() const {
  std::set<std::uint64_t> ids;
  for (const FollowedFile& followed : files_) {
    if (followed.is_in_file()) ids.insert(followed.file().id);
  }
  return ids;
}

FileListing FileSet::scan() {
  earlier_problems_ = std::exchange(problems_, {});
  follows_pause_ = !scanned_at_ || context_.now - *scanned_at_ > kLongPause;
  scanned_at_ = context_.now;
  std::set<std::string> unlisted;
  FileListing listing = list_matches(pattern_, context_.marks.made_at(), unlisted);
  for (const std::string& problem : unlisted) complain(problem);
  if (std::erase_if(listing, [&](const auto& each) { return each.second.path.starts_with(log_folder_); }) > 0)
    complain(fmt::format("{} matches files in the log's own folder, which are not read", pattern_));
  has_matched_ = has_matched_ || !listing.empty();
  if (!has_matched_ && unlisted.empty()) complain(fmt::format("no file matches {} yet", pattern_));

  // In this order, a truncation that makes a copy look like a new file is always seen as well.
  const std::set<std::uint64_t> copies = find_copies(listing);
  for (FollowedFile& followed : files_) {
    const auto listed = listing.find(followed.file().id);
    guarded([&] { followed.refresh(listed != listing.end() ? &listed->second : nullptr); });
    spare_descriptor(followed);
  }
  find_moved_text(listing);

  std::erase_if(not_text_, [&](const auto& each) { return !listing.contains(each.first); });
  std::set<std::uint64_t> known = taken();
  // A file that cannot be read just now still has its position.
  for (const FollowedFile& followed : files_) known.insert(followed.position().file);
  for (const auto& each : listing) {
    const FileStatus& file = each.second;
    if (file.size > 0 && !known.contains(file.id) && !copies.contains(file.id)) guarded([&] { add(file); });
  }
  starts_at_ends_ = false;
  return listing;
}

std::set<std::uint64_t> FileSet::find_copies(const FileListing& listing) {
  std::set<std::uint64_t> copies;
  const std::set<std::uint64_t> followed = taken();
  for (const auto& each : listing) {
    const FileStatus& file = each.second;
    if (followed.contains(file.id) || not_text_.contains(file.id) || file.size == 0 ||
        file.modified < context_.marks.made_at()) {
      continue;
    }
    const auto is_original = [&](const auto& other) {
      return (followed.contains(other.first) || !is_rotated(other.second.path)) &&
             is_copy_of(file, other.second);
    };
    guarded([&] {
      if (std::ranges::any_of(listing, is_original)) copies.insert(file.id);
    });
  }
  return copies;
}

void FileSet::find_moved_text(const FileListing& listing) {
  using Likeness = FollowedFile::Likeness;
  std::set<std::uint64_t> ids = taken();
  std::map<std::filesystem::path, std::optional<FileListing>> folders;
  const auto folder_of_text = [&](const FollowedFile& followed) -> const std::optional<FileListing>& {
    const auto folder = std::filesystem::path(followed.position().path).parent_path();
    if (!folders.contains(folder)) folders[folder] = list_folder(folder);
    return folders[folder];
  };
  std::set<const FollowedFile*> undecided;

  const auto search = [&](Likeness wanted, bool in_same_file) {
    for (FollowedFile& followed : files_) {
      if ((followed.is_in_file() && !followed.is_deleted()) || undecided.contains(&followed)) continue;
      if (followed.is_abandoned() && !(in_same_file && listing.contains(followed.position().file))) continue;
      const auto moves_to = [&](const FileListing::value_type& each) {
        const FileStatus& file = each.second;
        if (ids.contains(file.id) || (file.id == followed.position().file) != in_same_file) return false;
        // Whoever may write one file must not get another sealed by making his own begin like it.
        const std::string& path = followed.position().path;
        const bool is_named_alike = file.path.starts_with(unrotated(path));
        if (!in_same_file && !is_named_alike && !listing.contains(file.id)) return false;
        // A shorter file counts as sealed to its end, so its start alone must not decide that.
        if (wanted == Likeness::kStart && (followed.is_in_file() || file.path == path || !is_named_alike))
          return false;
        try {
          return followed.likeness_of(file) == wanted &&
                 followed.move_to(file, std::min(file.size, followed.position().offset));
        } catch (const Error&) {
          if (in_same_file) throw;
          return false;  // The folder may hold others' files, which the daemon may not read.
        }
      };
      undecided.insert(&followed);
      guarded([&] {
        // The folder first: it is listed after the text was missed, so a copy has its full size there.
        const auto& folder = folder_of_text(followed);
        if ((folder && std::ranges::any_of(*folder, moves_to)) || std::ranges::any_of(listing, moves_to)) {
          ids.insert(followed.file().id);
          spare_descriptor(followed);
        }
        undecided.erase(&followed);
      });
    }
  };
  search(Likeness::kAll, true);
  search(Likeness::kAll, false);
  search(Likeness::kStart, false);

  files_.remove_if([&](FollowedFile& followed) {
    if ((followed.is_in_file() && !followed.is_deleted()) || undecided.contains(&followed)) return false;
    if (!is_over(followed, listing)) return false;
    followed.retire();
    return true;
  });
}

// For text that is in no file that has a name.
bool FileSet::is_over(FollowedFile& followed, const FileListing& listing) {
  if (followed.is_in_file()) return !followed.has_unread() && followed.quiet_for() >= kKeepDeleted;
  const FilePosition& position = followed.position();
  if (followed.is_abandoned())
    return listing.contains(position.file) || followed.quiet_for() >= kWaitForReturn || is_short_of_slots_;

  std::optional<FileStatus> now;
  guarded([&] { now = FileStatus::of(position.path); });
  const bool was_rewritten = now && now->id == position.file;
  if (was_rewritten || followed.had_unread() || (follows_pause_ && !is_rotated(position.path))) {
    context_.sink.report(
        "file-gap",
        fmt::format("{} was sealed up to byte {}, and then {}; any lines after that are not sealed",
                    position.path, position.offset,
                    was_rewritten ? "truncated or rewritten with no copy beside it"
                                  : "deleted, compressed or moved away while it was not being read"));
  }
  followed.abandon();
  return was_rewritten;
}

bool FileSet::is_text(const FileStatus& file) {
  const auto known = not_text_.find(file.id);
  if (known != not_text_.end() && known->second == file.size) return false;
  const auto opened = OpenFile::open(file);
  if (!opened) return false;
  std::string start = opened->read(0, 4096);
  start.erase(0, start.find_first_not_of('\0'));
  Lookahead sample(std::make_unique<FileSample>(start));
  const bool is_packed = is_compressed(sample);
  if (!is_packed && !start.starts_with("\xFF\xFE") && !start.starts_with("\xFE\xFF") &&
      looks_like_text(sample)) {
    not_text_.erase(file.id);
    return true;
  }
  if (!not_text_.insert_or_assign(file.id, file.size).second) return false;
  if (!is_packed || (context_.marks.is_new() && file.modified < context_.marks.made_at())) {
    complain(fmt::format(
        "{} is not followed, as it is compressed, UTF-16 or not text; `ratchetlogctl import` may read it",
        file.name));
  } else if (follows_pause_ && file.modified > context_.marks.caught_up_at()) {
    // Compression keeps the time of the last line. Any other such file was read before it was compressed.
    context_.sink.report(
        "file-gap", fmt::format("{} was written and compressed while files were not being read, so it may "
                                "have lines that are not sealed",
                                file.name));
  }
  return false;
}

void FileSet::add(const FileStatus& file) {
  if (!is_text(file)) return;
  const std::uint64_t offset = starts_at_ends_ ? end_of_last_line(file) : 0;
  const auto slot = context_.slots.reserve();
  is_short_of_slots_ = !slot;
  if (!slot) throw Error("a log follows at most {} files, so some that match {} wait", kMostFiles, pattern_);
  FollowedFile& followed =
      files_.emplace_back(context_, *slot, FilePosition{.file = file.id, .path = file.path});
  followed.move_to(file, offset);
  spare_descriptor(followed);
}

}  // namespace ratchetlog::input
