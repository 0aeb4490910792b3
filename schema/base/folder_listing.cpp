#include "schema/base/folder_listing.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "schema/base/error.hpp"

namespace ratchetlog {
namespace {

constexpr int kAnyDepth = 64;

// What to do about a folder below a subfolder that cannot be listed.
enum class IfLocked { kFail, kPassOver };

// A link to a folder is followed only at the top, so none can lead round in a circle for ever.
template <typename Wanted>
std::set<std::filesystem::path> files_in(const std::filesystem::path& folder, int deepest, IfLocked if_locked,
                                         Wanted wanted) {
  namespace fs = std::filesystem;
  std::set<fs::path> files;
  std::error_code error;
  fs::recursive_directory_iterator each(folder, fs::directory_options::follow_directory_symlink, error);
  for (; !error && each != end(each); each.increment(error)) {
    const std::string name = each->path().filename();
    const int depth = each.depth();
    std::error_code is_gone;
    const bool is_locked =
        depth > 0 && if_locked == IfLocked::kPassOver && access(each->path().c_str(), R_OK | X_OK) != 0;
    if (is_locked || depth >= deepest || name.starts_with('.') || name == "lost+found" ||
        (depth > 0 && each->is_symlink(is_gone)))
      each.disable_recursion_pending();
    if (!name.starts_with('.') && wanted(name, depth) && each->is_regular_file(is_gone)) files.insert(*each);
  }
  if (error) throw Error("{}: {}", folder.string(), error.message());
  return files;
}

}  // namespace

std::set<std::filesystem::path> stores_and_segments_below(const std::filesystem::path& folder) {
  return files_in(folder, kAnyDepth, IfLocked::kFail, [](std::string_view name, int /*depth*/) {
    return name.ends_with(".db") || name.ends_with(".seg");
  });
}

std::set<std::filesystem::path> stores_in(const std::filesystem::path& folder) {
  return files_in(folder, kAnyDepth, IfLocked::kPassOver, [](std::string_view name, int depth) {
    return (name.ends_with(".db") && depth <= 1) || name.ends_with(".seg");
  });
}

std::set<std::filesystem::path> key_files_in(const std::filesystem::path& folder) {
  return files_in(folder, 1, IfLocked::kFail, [](std::string_view name, int depth) {
    if (depth > 0) return is_public_key_name(name);
    constexpr std::array kStoreEndings{".db", ".db-wal", ".db-shm", ".db-tail", ".seg"};
    return std::ranges::none_of(kStoreEndings, [&](const char* ending) { return name.ends_with(ending); });
  });
}

}  // namespace ratchetlog
