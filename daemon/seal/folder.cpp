#include "daemon/seal/folder.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>

#include "daemon/seal/host.hpp"
#include "schema/base/error.hpp"
#include "schema/base/file_io.hpp"
#include "schema/store/untrusted_store.hpp"

namespace ratchetlog {

bool Folder::init_is_unfinished() const {
  if (access(init_marker().c_str(), F_OK) != 0) return false;
  if (size_of_file(store()) == 0) return true;
  // A stray marker must never cost a log that has been used. A new one has the seals 0 and 1.
  constexpr std::uint64_t kLargestNewStore = 1 << 20;
  const bool is_small = size_of_file(store()) + size_of_file(wal()) <= kLargestNewStore;
  try {
    UntrustedStore untrusted(store());
    if (!untrusted.schema().tables_readable) return is_small;
    return untrusted.read(
        [](StoreQueries& queries) { return queries.count_rows("seals", {.first = 2}) == 0; });
  } catch (const Error&) {
    return is_small;
  }
}

void Folder::require_log() const {
  if (init_is_unfinished())
    throw Error("{0}: 'init' did not finish here; run 'ratchetlogctl init --dir {0}' again", path.string());
  for (const auto& file : {store(), secret_key(), public_key()}) {
    if (access(file.c_str(), F_OK) == 0) return;
    if (errno != ENOENT) fail_on(path);
  }
  throw Error("{0}: no log here; make one with 'ratchetlogctl init --dir {0}'", path.string());
}

std::optional<FolderLock> FolderLock::try_take(const Folder& folder) {
  Descriptor directory(open(folder.path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!directory || flock(directory.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno == EWOULDBLOCK) return std::nullopt;
    fail_on(folder.path);
  }
  const std::filesystem::path path = folder.lock();
  Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, kOwnerOnly));
  if (file) {
    give_to_folder_owner(file.get(), path);
  } else if (errno == EEXIST) {
    file = Descriptor(open(path.c_str(), O_RDWR | O_NOFOLLOW | O_CLOEXEC));
  }
  if (file && flock(file.get(), LOCK_EX | LOCK_NB) == 0)
    return FolderLock(folder, std::move(directory), std::move(file));
  if (errno == EWOULDBLOCK) return std::nullopt;
  fail_on(path);
}

FolderLock FolderLock::take(const Folder& folder) {
  std::optional<FolderLock> lock = try_take(folder);
  if (!lock) throw Error("{}: in use by another ratchetlogd or ratchetlogctl", folder.path.string());
  return std::move(*lock);
}

}  // namespace ratchetlog
