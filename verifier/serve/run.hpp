// The work of `serve`: a read-only viewer of logs, for a browser on the same machine.
#pragma once

#include "verifier/serve/options.hpp"

namespace ratchetlog::serve {

// Prints the viewer's address, and answers until SIGINT or SIGTERM. Throws Error if it cannot start.
void run(Options options);

}  // namespace ratchetlog::serve
