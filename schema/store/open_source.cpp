#include "schema/store/open_source.hpp"

#include "schema/base/folder_listing.hpp"
#include "schema/store/segment/source.hpp"
#include "schema/store/untrusted_store.hpp"

namespace ratchetlog {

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
  std::vector<std::filesystem::path> files;
  for (const std::string& argument : arguments) {
    std::error_code absent;  // Opening it names the cause.
    if (!std::filesystem::is_directory(argument, absent)) {
      files.emplace_back(argument);
      continue;
    }
    const std::set<std::filesystem::path> below = stores_and_segments_below(argument);
    if (below.empty()) throw Error("{}: is a folder with no store (*.db) or segment (*.seg) in it", argument);
    files.insert(files.end(), below.begin(), below.end());
  }
  return files;
}

}  // namespace ratchetlog
