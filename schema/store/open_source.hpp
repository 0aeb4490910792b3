// Opens a stored log by its path, for reading as evidence.
#pragma once

#include "schema/source/log_source.hpp"

namespace ratchetlog {

// A SourceOpener for files. Throws Error if the file cannot be read, is no store, or has a newer format.
std::unique_ptr<LogSource> open_source(const std::filesystem::path& file, OpenStores* among = nullptr);

}  // namespace ratchetlog
