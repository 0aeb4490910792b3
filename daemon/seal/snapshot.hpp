// Backups of a live store.
#pragma once

#include "daemon/seal/folder.hpp"

namespace ratchetlog {

// Copies the store as of one moment into a single new file, with the secret that proves its end but
// without the key. The daemon may be running. Never overwrites, and never leaves half a file.
// False if the store's end is not proven, which the copy then shows too. Throws Error.
[[nodiscard]] bool write_snapshot(const Folder& folder, const std::filesystem::path& out);

}  // namespace ratchetlog
