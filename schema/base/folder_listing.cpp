#include "schema/base/folder_listing.hpp"

#include <algorithm>
#include <array>

#include "schema/base/error.hpp"

namespace ratchetlog {
namespace {

template <typename Wanted>
std::set<std::filesystem::path> files_in(const std::filesystem::path& folder, Wanted wanted) {
  namespace fs = std::filesystem;
  std::set<fs::path> files;
  std::error_code error;
  fs::recursive_directory_iterator each(folder, fs::directory_options::follow_directory_symlink, error);
  for (; !error && each != end(each); each.increment(error)) {
    const std::string name = each->path().filename();
    const bool is_nested = each.depth() > 0;
    std::error_code is_gone;
    if (is_nested || name.starts_with('.') || name == "lost+found") each.disable_recursion_pending();
    if (!name.starts_with('.') && wanted(name, is_nested) && each->is_regular_file(is_gone))
      files.insert(*each);
  }
  if (error) throw Error("{}: {}", folder.string(), error.message());
  return files;
}

}  // namespace

std::set<std::filesystem::path> stores_in(const std::filesystem::path& folder) {
  return files_in(folder, [](std::string_view name, bool /*is_nested*/) { return name.ends_with(".db"); });
}

std::set<std::filesystem::path> key_files_in(const std::filesystem::path& folder) {
  return files_in(folder, [](std::string_view name, bool is_nested) {
    if (is_nested) return is_public_key_name(name);
    constexpr std::array kStoreEndings{".db", ".db-wal", ".db-shm", ".db-tail"};
    return std::ranges::none_of(kStoreEndings, [&](const char* ending) { return name.ends_with(ending); });
  });
}

}  // namespace ratchetlog
