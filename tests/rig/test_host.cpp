#include "tests/rig/test_host.hpp"

#include <sys/stat.h>

#include <fstream>

#include "daemon/seal/folder.hpp"
#include "schema/base/error.hpp"
#include "schema/base/saved_text.hpp"

namespace ratchetlog::test {
namespace {

constexpr std::size_t kSector = 512;

std::string content_of(const std::filesystem::path& file) { return read_small_file(file, 1 << 30); }

}  // namespace

Image read_image(const std::filesystem::path& folder) {
  Image image;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    // Shared memory never reaches the disk as such, and the reserve holds no data.
    if (!name.ends_with("-shm") && name != "reserve") image[name] = content_of(entry);
  }
  return image;
}

void write_image(const std::filesystem::path& folder, const Image& image) {
  std::filesystem::remove_all(folder);
  std::filesystem::create_directories(folder);
  for (const auto& [name, content] : image) {
    std::ofstream(folder / name, std::ios::binary) << content;
    // An image has no modes, and a key that others can read is an event.
    chmod((folder / name).c_str(), kOwnerOnly);
  }
}

// Lies after the Unix VFS's own file structure, whose methods it replaces with a changed copy.
struct TestHost::File {
  sqlite3_io_methods methods;
  const sqlite3_io_methods* real;
  TestHost* host;
  const char* path;

  static int real_size() { return sqlite3_vfs_find("unix")->szOsFile; }
  static File& of(sqlite3_file* file) {
    return *reinterpret_cast<File*>(reinterpret_cast<char*>(file) + real_size());
  }

  static int write(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset) {
    return of(file).host->before_operation() ? of(file).real->xWrite(file, bytes, size, offset)
                                             : SQLITE_IOERR_WRITE;
  }

  static int truncate(sqlite3_file* file, sqlite3_int64 size) {
    return of(file).host->before_operation() ? of(file).real->xTruncate(file, size) : SQLITE_IOERR_TRUNCATE;
  }

  // SQLite syncs the folder too when it first syncs a new file.
  static int sync(sqlite3_file* file, int /*flags*/) {
    TestHost& host = *of(file).host;
    if (!host.before_operation()) return SQLITE_IOERR_FSYNC;
    const std::filesystem::path path = of(file).path;
    if (host.watched_) host.synced_[path.filename()] = content_of(path);
    return SQLITE_OK;
  }
};

struct TestHost::Vfs {
  sqlite3_vfs vfs;
  TestHost* host;

  static int open(sqlite3_vfs* self, const char* path, sqlite3_file* file, int flags, int* out_flags) {
    sqlite3_vfs* real = sqlite3_vfs_find("unix");
    const int result = real->xOpen(real, path, file, flags, out_flags);
    if (result != SQLITE_OK) return result;
    File& ours = File::of(file) = {*file->pMethods, file->pMethods, reinterpret_cast<Vfs*>(self)->host, path};
    ours.methods.xWrite = File::write;
    ours.methods.xTruncate = File::truncate;
    ours.methods.xSync = File::sync;
    file->pMethods = &ours.methods;
    return SQLITE_OK;
  }
};

TestHost::TestHost(std::uint64_t seed)
    : random_(seed),
      vfs_name_(fmt::format("test-{}", reinterpret_cast<std::uintptr_t>(this))),
      vfs_(std::make_unique<Vfs>(Vfs{*sqlite3_vfs_find("unix"), this})) {
  vfs_->vfs.zName = vfs_name_.c_str();
  vfs_->vfs.szOsFile += static_cast<int>(sizeof(File));
  vfs_->vfs.xOpen = Vfs::open;
  sqlite3_vfs_register(&vfs_->vfs, 0);
}

TestHost::~TestHost() { sqlite3_vfs_unregister(&vfs_->vfs); }

void TestHost::pass(Micros time) {
  wall_ += time;
  since_boot_ += time;
}

void TestHost::fill_random(std::span<std::uint8_t> bytes) {
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random_());
}

void TestHost::overwrite(const std::filesystem::path& file, Bytes content, mode_t mode) {
  if (before_operation()) return Host::overwrite(file, content, mode);
  // A write that fails can have got halfway.
  std::fstream(file, std::ios::binary | std::ios::in | std::ios::out)
      << text_of(content.first(content.size() / 2));
  throw Error("{}: Input/output error", file.string());
}

// With holes, as thousands of logs would otherwise each take a whole reserve.
void TestHost::allocate(const std::filesystem::path& file, std::uint64_t size, mode_t mode) {
  Host::allocate(file, 1, mode);
  if (std::filesystem::file_size(file) < size) std::filesystem::resize_file(file, size);
}

void TestHost::sync(const std::filesystem::path& path) {
  if (!before_operation()) throw Error("{}: Input/output error", path.string());
  if (!watched_) return;
  if (path != *watched_) return note_synced(path);
  synced_.merge(synced_but_unlisted_);
  synced_but_unlisted_.clear();
  std::erase_if(synced_, [&](const auto& file) { return !std::filesystem::exists(path / file.first); });
}

void TestHost::note_synced(const std::filesystem::path& file) {
  (synced_.contains(file.filename()) ? synced_ : synced_but_unlisted_)[file.filename()] = content_of(file);
}

void TestHost::watch(const std::filesystem::path& folder) {
  watched_ = folder;
  synced_ = read_image(folder);
}

Image TestHost::torn_image() {
  Image torn = synced_;
  for (const auto& [name, written] : read_image(*watched_)) {
    std::string& content = torn[name];
    if (random_() % 2 == 0) content.resize(written.size());
    for (std::size_t start = 0; start < std::min(content.size(), written.size()); start += kSector) {
      const std::size_t size = std::min({kSector, content.size() - start, written.size() - start});
      if (random_() % 2 == 0) content.replace(start, size, written, start, size);
    }
  }
  return torn;
}

}  // namespace ratchetlog::test
