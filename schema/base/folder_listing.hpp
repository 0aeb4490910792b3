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

// Both look one subfolder deep, and pass over what is hidden. They throw Error if a folder cannot be listed.

// Every *.db.
std::set<std::filesystem::path> stores_in(const std::filesystem::path& folder);
// The folder's own files, apart from stores, and public*.key in its subfolders.
std::set<std::filesystem::path> key_files_in(const std::filesystem::path& folder);

}  // namespace ratchetlog
