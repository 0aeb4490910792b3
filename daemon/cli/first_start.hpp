// `ratchetlogd --init`: creates the log on a host's first start, so that a package needs no separate step.
#pragma once

#include "daemon/seal/folder.hpp"

namespace ratchetlog {

// Does what `ratchetlogctl init` does, unless the folder holds any file of a log. Call it before the process
// has other threads. Throws Error.
void create_log_if_absent(const Folder& folder);

}  // namespace ratchetlog
