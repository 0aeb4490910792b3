// Moves a store's WAL into its main file, mostly on another thread, so that a busy writer goes on committing.
#pragma once

#include <future>

#include "schema/store/sqlite.hpp"

namespace ratchetlog {

// All calls are for the writer's thread, between its transactions.
class WalCopier {
 public:
  // Takes the place of the writer's automatic checkpoints. It must not outlive that connection.
  WalCopier(Database& writer, const char* vfs);
  WalCopier(const WalCopier&) = delete;
  WalCopier& operator=(const WalCopier&) = delete;
  ~WalCopier();

  // Begins a pass if none is running, and enough has been committed since the last. A pass reports no
  // failure: what it leaves, checkpoint() copies.
  void start_if_worthwhile();

  void wait();

  // On the writer's own connection, with SQLite's modes and results.
  int checkpoint(int mode);

 private:
  struct Pass {
    int result = SQLITE_OK;
    int copied_frames = 0;
  };

  static int after_commit(void* self, sqlite3* writer, const char* schema, int frames);
  bool connect();
  Pass copy();
  void finish_pass();
  void start_over_if_lost(int result);

  Database& writer_;
  const char* vfs_;
  std::optional<Database> connection_;  // Opened for the first pass.
  int committed_frames_ = 0;
  int copied_frames_ = 0;
  std::future<Pass> pass_;
};

}  // namespace ratchetlog
