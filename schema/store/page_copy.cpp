#include "schema/store/page_copy.hpp"

namespace ratchetlog {
namespace {

void copy_pages(Database& from, Database& to) {
  sqlite3_backup* backup = sqlite3_backup_init(to.get(), "main", from.get(), "main");
  if (backup == nullptr) to.fail();
  const int result = sqlite3_backup_step(backup, -1);
  sqlite3_backup_finish(backup);
  if (result != SQLITE_DONE) throw SqliteError(to.file(), sqlite3_errstr(result), result);
}

}  // namespace

bool copy_store_pages(UntrustedStore& store, const std::filesystem::path& path) {
  Database copy(path, SQLITE_OPEN_READWRITE, nullptr);
  copy.execute("PRAGMA locking_mode = EXCLUSIVE; PRAGMA secure_delete = ON");
  const StoreEnd end = store.read_end([&](Database& pinned) { copy_pages(pinned, copy); });
  // A file in WAL mode cannot be read from read-only media by other programs.
  copy.execute("PRAGMA journal_mode = DELETE");
  if (end.opening_secret.empty()) return false;
  Statement(copy, "UPDATE tail SET secret = ?").bind(end.opening_secret.expose()).run();
  return true;
}

}  // namespace ratchetlog
