#include "schema/store/open_source.hpp"

#include "schema/base/codecs.hpp"
#include "schema/base/folder_listing.hpp"
#include "schema/source/segments_folder.hpp"
#include "schema/store/mirror/folder.hpp"
#include "schema/store/segment/source.hpp"
#include "schema/store/untrusted_store.hpp"

namespace ratchetlog {
namespace {

// A host's own store stands for itself alone, or an intruder could make up for what he took from it.
bool is_named_as_mirrors_store(const std::filesystem::path& file) {
  constexpr std::size_t kFingerprintDigits = 16;
  const std::filesystem::path stem = file.stem();
  const std::string extension = stem.extension();
  const bool is_fork = extension.starts_with(".fork-") && parse_count(extension.substr(6));
  const std::string name = is_fork ? stem.stem() : stem;
  const std::size_t dash = name.find_last_not_of("0123456789abcdef");
  return file.extension() == ".db" && dash != std::string::npos && name[dash] == '-' &&
         name.size() - dash - 1 == kFingerprintDigits;
}

std::vector<std::filesystem::path> list_arguments(std::span<const std::string> arguments) {
  std::vector<std::filesystem::path> files;
  std::set<std::filesystem::path> packed;  // A mirror's segments, which two arguments can stand for.
  for (const std::string& argument : arguments) {
    std::error_code absent;  // Opening it names the cause.
    const bool is_folder = std::filesystem::is_directory(argument, absent);
    if (!is_folder) files.emplace_back(argument);
    if (!is_folder && !is_named_as_mirrors_store(argument)) continue;
    const std::filesystem::path folder =
        is_folder ? std::filesystem::path(argument) : segments_folder_of(argument);
    if (!std::filesystem::is_directory(folder, absent)) continue;
    const std::set<std::filesystem::path> below = stores_and_segments_below(folder);
    if (below.empty() && is_folder && !(store_packed_into(folder) && arguments.size() > 1))
      throw Error("{}: is a folder with no store (*.db) or segment (*.seg) in it", argument);
    for (const std::filesystem::path& file : below) {
      if (!store_packed_into(file.parent_path()) || packed.insert(file.lexically_normal()).second)
        files.push_back(file);
    }
  }
  return files;
}

}  // namespace

std::unique_ptr<LogSource> open_source(const std::filesystem::path& file, OpenStores* among) {
  // SQLite looks first, since reading a store by any other descriptor would drop this process's locks on it.
  try {
    return std::make_unique<UntrustedStore>(file, among);
  } catch (const NotAnSqliteFile&) {
    SegmentBytes bytes = SegmentBytes::in_file(file);
    if (!bytes.have_title() && file.extension() != ".seg") throw;
    return std::make_unique<SegmentSource>(file, std::move(bytes), among, names_daemons_store(file));
  }
}

std::vector<std::filesystem::path> expand_folders(std::span<const std::string> arguments) {
  std::vector<std::filesystem::path> files = list_arguments(arguments);
  while (lock_against_removal(files)) files = list_arguments(arguments);
  return files;
}

}  // namespace ratchetlog
