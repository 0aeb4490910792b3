#include "daemon/mirror/key_folder.hpp"

#include <ratchetlog/sign/error.hpp>

#include "schema/base/error.hpp"
#include "schema/base/folder_listing.hpp"
#include "schema/files/load.hpp"

namespace ratchetlog::mirror {

bool KeyFolder::read(const std::function<void(const std::string&)>& warn) {
  Entries found;
  bool has_changed = false;
  for (const std::filesystem::path& file : key_files_in(folder_)) {
    std::error_code is_gone;
    Entry& entry = found[file] = {last_write_time(file, is_gone), file_size(file, is_gone)};
    const auto known = entries_.find(file);
    const bool is_as_before = known != entries_.end() && known->second.modified == entry.modified &&
                              known->second.size == entry.size;
    if (is_as_before) entry.key = known->second.key;
    if (entry.key) continue;
    // A file that failed is tried again, since chmod and chown change neither its size nor its time.
    try {
      entry.key = std::make_shared<LogKey>(load_public_key(file), registry_);
    } catch (const sign::Error& failure) {
      if (!is_as_before) warn(fmt::format("passing over {}: {}", file.string(), failure.what()));
    } catch (const Error& failure) {
      if (!is_as_before) warn(fmt::format("passing over {}", failure.what()));
    }
    has_changed = has_changed || !is_as_before || entry.key;
  }

  has_changed = has_changed || found.size() != entries_.size();
  entries_ = std::move(found);
  return has_changed;
}

}  // namespace ratchetlog::mirror
