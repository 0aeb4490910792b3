// What both a mirror and its readers know of the mirror's folder.
//
// Packing moves records from a store to segments, and expiry removes segments. A check that saw half of
// either would report records as missing. So readers lock a store's place in the file .mirror/readers, and
// the mirror takes nothing from that store or its segments meanwhile.
#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "schema/base/descriptor.hpp"

namespace ratchetlog {

// Where mirrors keep their notes and locks.
inline std::filesystem::path mirror_notes_in(const std::filesystem::path& out) { return out / ".mirror"; }
inline std::filesystem::path readers_file_in(const std::filesystem::path& out) {
  return mirror_notes_in(out) / "readers";
}

// The folder that would be the mirror's, if this store or segment is a mirror's.
std::filesystem::path mirror_folder_around(const std::filesystem::path& file);

// Locks those of these stores and segments that are a mirror's, until the process ends. It waits for a
// removal that is under way. True if it took a new lock: the files must then be listed again.
bool lock_against_removal(std::span<const std::filesystem::path> files);

// For the mirror. Nothing while the store has a reader. Throws Error.
std::optional<Descriptor> try_lock_out_readers(const std::filesystem::path& store);

}  // namespace ratchetlog
