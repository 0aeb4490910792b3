// An SQLite file layer that cannot create, change or delete a file, for reading evidence.
#pragma once

namespace ratchetlog {

// The name of an SQLite VFS that cannot create, write or delete a file. A read-only connection is not
// enough: it still makes side files, and deletes a WAL that it takes for stale.
// Without `locking` it needs no shared-memory file, and must not be used beside a writer.
const char* read_only_vfs(bool locking);

}  // namespace ratchetlog
