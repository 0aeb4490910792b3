// Finds the files that a pattern stands for, and opens them.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "schema/base/descriptor.hpp"
#include "schema/base/micros.hpp"

namespace ratchetlog::input {

struct FileStatus {
  std::uint64_t id = 0;  // From its inode and its time of birth. It outlasts a rename and a reboot.
  std::string name;      // As the pattern matched it.
  std::string path;      // With no link in it.
  std::uint64_t size = 0;
  Micros modified = 0;
  Micros born = 0;  // 0 if the file system does not say.
  uid_t owner = 0;

  // Nothing unless it is a regular file. Throws Error if that cannot be told.
  static std::optional<FileStatus> of(const std::string& path);
};

using FileListing = std::map<std::uint64_t, FileStatus>;

// The path without the number or date that rotation adds, as in "app.log.1" and "app.log-20260304".
std::string_view unrotated(std::string_view path);
inline bool is_rotated(std::string_view path) { return unrotated(path) != path; }

// The files that match, and their rotated forms that were modified since then. What cannot be listed, or may
// not be followed, is added to `problems`.
FileListing list_matches(const std::string& pattern, Micros rotated_since, std::set<std::string>& problems);

// Nothing if there is no such folder. Throws Error.
std::optional<FileListing> list_folder(const std::filesystem::path& folder);

// An open file. Its calls throw Error.
class OpenFile {
 public:
  // Nothing if another file, or none, has that path by now.
  static std::optional<OpenFile> open(const FileStatus& file);

  // Less only at the file's end.
  std::string read(std::uint64_t offset, std::size_t size) const;

  // Wherever it has been moved. The path is empty once it is deleted.
  FileStatus status() const;

 private:
  OpenFile(Descriptor descriptor, std::string name)
      : descriptor_(std::move(descriptor)), name_(std::move(name)) {}

  Descriptor descriptor_;
  std::string name_;
};

}  // namespace ratchetlog::input
