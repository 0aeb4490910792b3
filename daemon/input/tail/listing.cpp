#include "daemon/input/tail/listing.hpp"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>

#include <cctype>
#include <cstring>
#include <deque>
#include <memory>
#include <vector>

#include "daemon/input/file/rotated_name.hpp"
#include "schema/base/error.hpp"
#include "schema/base/file_io.hpp"

namespace ratchetlog::input {
namespace {

constexpr unsigned kWantedStatus = STATX_BASIC_STATS | STATX_BTIME;
constexpr std::string_view kRotationSuffix = "[._-][0-9]*";

bool means_absent(int error) { return error == ENOENT || error == ENOTDIR; }

FileStatus to_file_status(const struct statx& status, const std::string& path) {
  const auto micros = [](const statx_timestamp& time) { return time.tv_sec * kSecond + time.tv_nsec / 1000; };
  const Micros born = (status.stx_mask & STATX_BTIME) != 0 ? micros(status.stx_btime) : 0;
  // The number of a device may change at a boot, and that of an inode is soon used again.
  return {.id = status.stx_ino ^ (static_cast<std::uint64_t>(born) << 24U),
          .name = path,
          .path = path,
          .size = status.stx_size,
          .modified = micros(status.stx_mtime),
          .born = born,
          .owner = status.stx_uid};
}

std::vector<std::string> expand_pattern(const std::string& pattern, std::set<std::string>& problems) {
  static thread_local std::set<std::string>* unlisted = nullptr;  // glob() hands its callback no context.
  unlisted = &problems;
  const auto note = [](const char* folder, int error) {
    if (!means_absent(error)) unlisted->insert(fmt::format("{}: {}", folder, std::strerror(error)));
    return 0;
  };
  glob_t found{};
  const std::unique_ptr<glob_t, decltype(&globfree)> owner(&found, globfree);
  // A plain name comes back even if it cannot be seen, so that the cause is found and told.
  glob(pattern.c_str(), GLOB_NOSORT | GLOB_NOMAGIC, note, &found);
  return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

std::string as_pattern(std::string_view path) {
  std::string pattern;
  for (const char c : path) pattern.append(std::strchr("*?[\\", c) != nullptr ? 1 : 0, '\\').push_back(c);
  return pattern;
}

// Whoever may write to a folder of logs must not get any other file sealed, and so shown, by linking to it.
std::optional<FileStatus> resolve_links(const std::string& name) {
  constexpr int kMostLinks = 40;
  std::filesystem::path path;
  std::set<uid_t> linkers;
  const std::filesystem::path whole(name);
  std::deque<std::filesystem::path> parts(whole.begin(), whole.end());
  for (int links = 0; !parts.empty();) {
    const std::filesystem::path next = (path / parts.front()).lexically_normal();
    parts.pop_front();
    struct stat status {};
    if (lstat(next.c_str(), &status) != 0 || !S_ISLNK(status.st_mode)) {
      path = next;
      continue;
    }
    if (++links > kMostLinks) throw Error("{}: {}", name, std::strerror(ELOOP));
    linkers.insert(status.st_uid);
    std::error_code gone;
    const std::filesystem::path target = std::filesystem::read_symlink(next, gone);
    if (gone) return std::nullopt;
    parts.insert(parts.begin(), target.begin(), target.end());
  }
  auto file = FileStatus::of(path);
  if (!file) return std::nullopt;
  for (const uid_t trusted : {uid_t{0}, geteuid(), file->owner}) linkers.erase(trusted);
  if (!linkers.empty())
    throw Error("{}: is not read, as it goes through a link of user {} to another's file", name,
                *linkers.begin());
  file->name = name;
  return file;
}

}  // namespace

std::optional<FileStatus> FileStatus::of(const std::string& path) {
  struct statx status {};
  if (statx(AT_FDCWD, path.c_str(), AT_SYMLINK_NOFOLLOW, kWantedStatus, &status) != 0) {
    require_io(means_absent(errno), path);
    return std::nullopt;
  }
  return S_ISREG(status.stx_mode) ? std::optional(to_file_status(status, path)) : std::nullopt;
}

std::string_view unrotated(std::string_view path) {
  std::size_t at = path.find_last_not_of("0123456789._-") + 1;
  while (at + 1 < path.size() && (std::isdigit(path[at]) != 0 || std::isdigit(path[at + 1]) == 0)) ++at;
  return at + 1 < path.size() && at > 0 && path[at - 1] != '/' ? path.substr(0, at) : path;
}

FileListing list_matches(const std::string& pattern, Micros rotated_since, std::set<std::string>& problems) {
  FileListing listing;
  const auto add = [&](const std::string& each, bool only_rotated) {
    for (const std::string& name : expand_pattern(each, problems)) {
      if (only_rotated && !is_rotated(without_compression_suffix(name))) continue;
      try {
        const auto file = resolve_links(name);
        if (file && (!only_rotated || file->modified >= rotated_since)) listing.emplace(file->id, *file);
      } catch (const Error& error) {
        problems.insert(error.what());
      }
    }
  };
  add(pattern, false);
  std::vector<std::string> targets{pattern};
  for (const auto& [id, file] : listing) {
    if (std::filesystem::path(file.name).filename() != std::filesystem::path(file.path).filename())
      targets.push_back(as_pattern(file.path));
  }
  for (const std::string& target : targets) add(target + std::string(kRotationSuffix), true);
  return listing;
}

std::optional<FileListing> list_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::directory_iterator each(folder, error);
  if (means_absent(error.value())) return std::nullopt;
  FileListing listing;
  for (; !error && each != std::filesystem::directory_iterator(); each.increment(error)) {
    if (const auto file = FileStatus::of(each->path())) listing.emplace(file->id, *file);
  }
  if (error) throw Error("{}: {}", folder.string(), error.message());
  return listing;
}

std::optional<OpenFile> OpenFile::open(const FileStatus& file) {
  Descriptor descriptor(::open(file.path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  if (!descriptor) {
    require_io(means_absent(errno), file.name);
    return std::nullopt;
  }
  OpenFile opened(std::move(descriptor), file.name);
  const FileStatus now = opened.status();
  return now.id == file.id && now.path == file.path ? std::optional(std::move(opened)) : std::nullopt;
}

std::string OpenFile::read(std::uint64_t offset, std::size_t size) const {
  std::string bytes(size, '\0');
  const ssize_t count = pread(descriptor_.get(), bytes.data(), size, static_cast<off_t>(offset));
  require_io(count >= 0, name_);
  bytes.resize(static_cast<std::size_t>(count));
  return bytes;
}

FileStatus OpenFile::status() const {
  std::error_code error;
  const auto path = std::filesystem::read_symlink(fmt::format("/proc/self/fd/{}", descriptor_.get()), error);
  if (error) throw Error("{}: /proc does not say where it is: {}", name_, error.message());
  struct statx status {};
  require_io(statx(descriptor_.get(), "", AT_EMPTY_PATH, kWantedStatus, &status) == 0, name_);
  return to_file_status(status, status.stx_nlink > 0 ? path.string() : "");
}

}  // namespace ratchetlog::input
