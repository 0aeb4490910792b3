#include "schema/base/whole_file.hpp"

#include <fcntl.h>

#include <cerrno>
#include <cstdio>
#include <random>

#include "schema/base/error.hpp"

namespace ratchetlog {
namespace {

// Not every file system has both ways of naming a file without replacing another.
bool rename_without_replacing(const char* from, const char* to) {
  if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0) return true;
  return errno == EINVAL && link(from, to) == 0;
}

}  // namespace

void rename_draft(const std::filesystem::path& draft, const std::filesystem::path& file, IfPresent if_present,
                  const DiskCalls& disk) {
  disk.sync(draft);
  const bool is_named = if_present == IfPresent::kReplace
                            ? std::rename(draft.c_str(), file.c_str()) == 0
                            : rename_without_replacing(draft.c_str(), file.c_str());
  require_io(is_named || (if_present == IfPresent::kKeep && errno == EEXIST), file);
  disk.sync(folder_of(file));
}

void write_whole_file(const std::filesystem::path& file, std::string_view text, mode_t mode,
                      IfPresent if_present, const DiskCalls& disk) {
  // A single writer always uses one name, so that crashes cannot pile up drafts.
  const std::string mark =
      if_present == IfPresent::kReplace ? "" : fmt::format(".{:08x}", std::random_device()());
  const std::filesystem::path draft =
      file.parent_path() / fmt::format(".{}{}.partial", file.filename().string(), mark);
  unlink(draft.c_str());
  try {
    disk.write(draft, bytes_of(text), mode);
    rename_draft(draft, file, if_present, disk);
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
  if (if_present != IfPresent::kReplace) unlink(draft.c_str());
}

}  // namespace ratchetlog
