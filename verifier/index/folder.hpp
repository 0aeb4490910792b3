// Where an index lies. The folder that the user names has a subfolder for each log, and that holds its parts.
// No file lists them: each part says which seals it covers, and whatever none covers is scanned.
#pragma once

#include <filesystem>

#include "verifier/index/part.hpp"

namespace ratchetlog::indexing {

struct UnusableFile {
  std::filesystem::path path;
  std::string why;  // It names the file.
  bool is_newer_format = false;
};

struct LogIndex {
  std::filesystem::path folder;
  std::vector<Part> parts;  // Each is named by its path.
  std::vector<UnusableFile> unusable;
};

std::filesystem::path folder_for_log(const std::filesystem::path& index, const Digest& log);

// Reads the headers. No parts if there is no such folder. Throws Error if it cannot be listed.
LogIndex read_log_index(const std::filesystem::path& index, const Digest& log);

// Gives the file a name of its own, under which it appears whole or not at all.
std::filesystem::path save_part(const std::filesystem::path& folder, Bytes file);

}  // namespace ratchetlog::indexing
