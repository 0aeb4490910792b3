// The file `imports` in a log's folder, by which an import knows what earlier ones sealed. It is not
// evidence: losing it loses only warnings. Both calls throw Error.
#pragma once

#include <span>

#include "daemon/input/file/content_hasher.hpp"
#include "daemon/seal/folder.hpp"

namespace ratchetlog {

// Passes over lines that it does not understand, and those of an earlier log in the same folder.
KnownContents read_import_history(const Folder& folder);

void add_to_import_history(const Folder& folder, std::span<const KnownContent> contents, Micros now);

}  // namespace ratchetlog
