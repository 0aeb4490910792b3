#include "daemon/seal/early_writeback.hpp"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

namespace ratchetlog {
namespace {

constexpr off64_t kWritebackStretch = 256 << 10;

// A store and its WAL are written front to back, so a stretch is finished when a write reaches its end.
ssize_t write_and_start_writeback(int file, const void* bytes, std::size_t size, off64_t offset) {
  const ssize_t written = pwrite64(file, bytes, size, offset);
  if (const off64_t start = offset - offset % kWritebackStretch;
      offset + written >= start + kWritebackStretch)
    sync_file_range(file, start, kWritebackStretch, SYNC_FILE_RANGE_WRITE);  // The sync reports any failure.
  return written;
}

}  // namespace

// A VFS of our own would not have the file's descriptor, and closing a second one would drop SQLite's locks.
void start_writeback_early() {
  sqlite3_vfs* files = sqlite3_vfs_find("unix");
  files->xSetSystemCall(files, "pwrite64", reinterpret_cast<sqlite3_syscall_ptr>(write_and_start_writeback));
}

}  // namespace ratchetlog
