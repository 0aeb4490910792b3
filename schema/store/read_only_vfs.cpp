#include "schema/store/read_only_vfs.hpp"

#include <sqlite3.h>

#include "schema/base/error.hpp"

namespace ratchetlog {
namespace {

// A copy of one of SQLite's Unix VFSes, with the two calls replaced that can change a folder.
class ReadOnlyVfs {
 public:
  ReadOnlyVfs(const char* name, const char* base_name) : base_(sqlite3_vfs_find(base_name)) {
    if (base_ == nullptr) throw Error("this SQLite lacks its '{}' VFS", base_name);
    vfs_ = *base_;
    vfs_.zName = name;
    vfs_.xOpen = open_read_only;
    vfs_.xDelete = [](sqlite3_vfs*, const char*, int) { return SQLITE_OK; };
    sqlite3_vfs_register(&vfs_, 0);
  }

  const char* name() const { return vfs_.zName; }

 private:
  static int open_read_only(sqlite3_vfs* vfs, const char* path, sqlite3_file* file, int flags,
                            int* out_flags) {
    sqlite3_vfs* base = reinterpret_cast<ReadOnlyVfs*>(vfs)->base_;
    flags &=
        ~(SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_EXCLUSIVE | SQLITE_OPEN_DELETEONCLOSE);
    // For root, SQLite hands a journal or a WAL that it opens to the main file's owner.
    if ((flags & (SQLITE_OPEN_WAL | SQLITE_OPEN_MAIN_JOURNAL)) != 0) {
      flags = (flags & ~(SQLITE_OPEN_WAL | SQLITE_OPEN_MAIN_JOURNAL)) | SQLITE_OPEN_SUBJOURNAL;
    }
    if (path == nullptr) return SQLITE_CANTOPEN;
    return base->xOpen(base, path, file, flags | SQLITE_OPEN_READONLY, out_flags);
  }

  sqlite3_vfs vfs_{};  // First, so that SQLite's pointer to it is also a pointer to this.
  sqlite3_vfs* base_;
};

}  // namespace

const char* read_only_vfs(bool locking) {
  static ReadOnlyVfs with_locks("ratchetlog-evidence", "unix");
  static ReadOnlyVfs without_locks("ratchetlog-evidence-unlocked", "unix-none");
  return (locking ? with_locks : without_locks).name();
}

}  // namespace ratchetlog
