// Small text files in which a task remembers how far it has got. They are replaced whole but not synced, so
// use one only where losing it merely repeats work.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ratchetlog {

// None if the file is missing or unreadable.
std::vector<std::string> read_note(const std::filesystem::path& file);

// A reader sees the old text or the new. It is not synced. Throws Error.
void write_note(const std::filesystem::path& file, std::string_view text);

}  // namespace ratchetlog
