#include "schema/store/wal_copier.hpp"

#include <algorithm>

namespace ratchetlog {
namespace {

constexpr int kFramesWorthAPass = 128;

// Only a checkpoint that no commit overlaps lets SQLite start the WAL over, so the writer makes that one.
constexpr int kFramesToStartOver = 1024;

// From "The WAL-Index Header" in SQLite's description of its WAL file format, which calls this nBackfill.
constexpr int kWalIndexRegionSize = 32768;
constexpr std::size_t kWordOfCopiedFrames = 96 / sizeof(std::uint32_t);

}  // namespace

WalCopier::WalCopier(Database& writer, const char* vfs) : writer_(writer), vfs_(vfs) {
  sqlite3_wal_hook(writer.get(), after_commit, this);
}

WalCopier::~WalCopier() {
  wait();
  sqlite3_wal_hook(writer_.get(), nullptr, nullptr);
}

int WalCopier::after_commit(void* self, sqlite3* /*writer*/, const char* /*schema*/, int frames) {
  auto& copier = *static_cast<WalCopier*>(self);
  copier.committed_frames_ = frames;
  if (frames >= kFramesToStartOver) copier.checkpoint(SQLITE_CHECKPOINT_PASSIVE);
  return SQLITE_OK;
}

// Before 3.51.3, SQLite can lose commits if a pass begins just as the writer starts the WAL over. The writer
// does that only with a WAL that is wholly copied, so a pass begins only when some frames surely are not.
void WalCopier::start_if_worthwhile() {
  if (pass_.valid() && pass_.wait_for(std::chrono::seconds(0)) == std::future_status::timeout) return;
  finish_pass();
  if (committed_frames_ < copied_frames_) copied_frames_ = 0;
  if (committed_frames_ - copied_frames_ >= kFramesWorthAPass && connect())
    pass_ = std::async(&WalCopier::copy, this);
}

void WalCopier::wait() {
  finish_pass();
  committed_frames_ = copied_frames_ = 0;
}

int WalCopier::checkpoint(int mode) {
  wait();
  const int result = sqlite3_wal_checkpoint_v2(writer_.get(), "main", mode, nullptr, nullptr);
  start_over_if_lost(result);
  return result;
}

bool WalCopier::connect() {
  if (connection_) return true;
  try {
    Database connection(writer_.file(), SQLITE_OPEN_READWRITE, vfs_);
    // The name must still be that of the writer's file, or this WAL would be copied into another.
    int has_moved = 0;
    sqlite3_file_control(writer_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    if (has_moved != 0) return false;
    connection.execute("PRAGMA synchronous = FULL");
    connection_ = std::move(connection);
    return true;
  } catch (const Error&) {
    return false;
  }
}

WalCopier::Pass WalCopier::copy() {
  int copied = 0;
  const int result =
      sqlite3_wal_checkpoint_v2(connection_->get(), "main", SQLITE_CHECKPOINT_PASSIVE, nullptr, &copied);
  return {result, std::max(copied, 0)};
}

void WalCopier::finish_pass() {
  if (!pass_.valid()) return;
  const Pass pass = pass_.get();
  copied_frames_ = pass.copied_frames;
  start_over_if_lost(pass.result);
}

// A checkpoint that a commit or a reader cuts short counts its frames as copied, but leaves the sync to a
// later one. Linux reports a failed write to one sync only, and never writes those pages again. So after a
// failure all of the WAL must be copied again, and SQLite has no call that asks for that.
void WalCopier::start_over_if_lost(int result) {
  if ((result & 0xff) != SQLITE_IOERR) return;
  sqlite3_file* file = nullptr;
  volatile void* index = nullptr;
  sqlite3_file_control(writer_.get(), "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
  file->pMethods->xShmMap(file, 0, kWalIndexRegionSize, 0, &index);
  if (index != nullptr) static_cast<volatile std::uint32_t*>(index)[kWordOfCopiedFrames] = 0;
}

}  // namespace ratchetlog
