#include "daemon/seal/snapshot.hpp"

#include "schema/base/new_file.hpp"
#include "schema/store/untrusted_store.hpp"

namespace ratchetlog {
namespace {

// Page by page, so that the copy is the same evidence, damage and all.
void copy_pages(Database& from, Database& to) {
  sqlite3_backup* backup = sqlite3_backup_init(to.get(), "main", from.get(), "main");
  if (backup == nullptr) to.fail();
  const int result = sqlite3_backup_step(backup, -1);
  sqlite3_backup_finish(backup);
  if (result != SQLITE_DONE) throw SqliteError(to.file(), sqlite3_errstr(result), result);
}

bool copy_store(UntrustedStore& store, const std::filesystem::path& path) {
  Database copy(path, SQLITE_OPEN_READWRITE, nullptr);
  copy.execute("PRAGMA locking_mode = EXCLUSIVE; PRAGMA secure_delete = ON");
  const StoreEnd end = store.read_end([&](Database& pinned) { copy_pages(pinned, copy); });
  // A file in WAL mode cannot be read from read-only media by other programs.
  copy.execute("PRAGMA journal_mode = DELETE");
  if (end.opening_secret.empty()) return false;
  Statement(copy, "UPDATE tail SET secret = ?").bind(end.opening_secret.expose()).run();
  return true;
}

}  // namespace

bool write_snapshot(const Folder& folder, const std::filesystem::path& out) {
  NewFile copy(out, kGroupMayRead);
  UntrustedStore store(folder.store());
  if (!store.schema().tables_readable) {
    throw Error("{}: {}; copy the folder instead, without its secret.key files", folder.store().string(),
                store.schema().faults.back());
  }

  const bool end_is_proven = copy_store(store, copy.draft());
  copy.publish();
  return end_is_proven;
}

}  // namespace ratchetlog
