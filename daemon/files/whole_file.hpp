// Files that appear whole or not at all, and then outlast a power cut. Unlike a NewFile, they get exactly
// their mode, and their folder's owner. Both calls throw Error, and leave no draft behind.
#pragma once

#include "daemon/seal/host.hpp"

namespace ratchetlog {

// For a file with one writer. The old content is not wiped, so it must be no secret.
void replace_whole(Host& host, const std::filesystem::path& file, std::string_view text, mode_t mode);

// Leaves a file that is there. Of several that try at once, the first wins.
void create_whole(Host& host, const std::filesystem::path& file, std::string_view text, mode_t mode);

}  // namespace ratchetlog
