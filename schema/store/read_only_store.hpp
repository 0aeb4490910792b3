// Lets other threads of the daemon read the store that it writes.
#pragma once

#include "schema/store/queries.hpp"

namespace ratchetlog {

// A further connection to a store that is ours, so that reading never holds up its writer. Read any other
// store through UntrustedStore.
struct ReadOnlyStore {
  // Throws Error.
  explicit ReadOnlyStore(const std::filesystem::path& path, const char* vfs = nullptr)
      : database(path, SQLITE_OPEN_READONLY, vfs) {
    database.execute("PRAGMA cache_size = -256");
  }

  Database database;
  StoreQueries queries{database};
};

}  // namespace ratchetlog
