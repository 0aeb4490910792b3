// Finding keys and stores in folders that people fill.
#pragma once

#include <filesystem>
#include <set>
#include <string_view>

namespace ratchetlog {

// What a log's own folder calls its first key and its fresh ones.
inline bool is_public_key_name(std::string_view name) {
  return name.starts_with("public") && name.ends_with(".key");
}

// All of these pass over what is hidden, and throw Error if a folder cannot be listed.

// Every *.db and *.seg, at any depth.
std::set<std::filesystem::path> stores_and_segments_below(const std::filesystem::path& folder);
// Every *.db down to one subfolder deep, and every *.seg at any depth that this user may list.
std::set<std::filesystem::path> stores_in(const std::filesystem::path& folder);
// The folder's own files, apart from stores, and public*.key in its subfolders.
std::set<std::filesystem::path> key_files_in(const std::filesystem::path& folder);

}  // namespace ratchetlog
