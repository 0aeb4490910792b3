// Lets the disk work while SQLite is still writing, so that a sync has less left to wait for.
#pragma once

namespace ratchetlog {

// Holds for the whole process. Call it before any thread uses SQLite. It changes nothing that a sync
// promises.
void start_writeback_early();

}  // namespace ratchetlog
