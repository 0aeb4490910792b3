// Opens a stored log by its path, for reading as evidence.
#pragma once

#include "schema/source/log_source.hpp"

namespace ratchetlog {

// A SourceOpener for files. Throws Error if the file cannot be read, is neither a store nor a segment, or has
// a newer format.
std::unique_ptr<LogSource> open_source(const std::filesystem::path& file, OpenStores* among = nullptr);

// The files that STORE arguments stand for. A mirror's store stands for its segments too, and the mirror
// removes none of these while this process lives. Throws Error for a folder that has none, or cannot be
// listed.
std::vector<std::filesystem::path> expand_folders(std::span<const std::string> arguments);

}  // namespace ratchetlog
