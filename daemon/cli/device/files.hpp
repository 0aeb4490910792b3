// Writing a device's secret state. Each call returns when its work would survive a power cut, or throws
// Error.
#pragma once

#include <sys/types.h>

#include <filesystem>

#include "schema/base/bytes.hpp"

namespace ratchetlog::device {

// Over the file's own blocks, and zeros the rest of it, so that no old secret stays behind.
void overwrite_durably(const std::filesystem::path& file, Bytes content, mode_t mode);

// Makes the folder, and any above it, unless it is there.
void make_folder(const std::filesystem::path& folder);

}  // namespace ratchetlog::device
