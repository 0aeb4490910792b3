// A mirror packs the older part of its store NAME.db into segments, in the folder NAME.db-segments. The store
// and that folder are one copy of a log.
#pragma once

#include <filesystem>
#include <optional>

namespace ratchetlog {

inline std::filesystem::path segments_folder_of(const std::filesystem::path& store) {
  return store.native() + "-segments";
}

// The store that this folder would belong to, going by its name alone.
inline std::optional<std::filesystem::path> store_packed_into(std::filesystem::path folder) {
  if (!folder.has_filename()) folder = folder.parent_path();
  if (folder.extension() != ".db-segments") return std::nullopt;
  return folder.replace_extension(".db");
}

}  // namespace ratchetlog
