#include "daemon/sealing/folder.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>

#include "daemon/sealing/host.hpp"
#include "schema/error.hpp"
#include "schema/file_io.hpp"

namespace ratchetlog {

void Folder::require_log() const {
  for (const auto& file : {store(), secret_key(), public_key()}) {
    if (access(file.c_str(), F_OK) == 0) return;
    if (errno != ENOENT) fail_on(path);
  }
  throw Error("{0}: no log here; make one with 'ratchetlogctl init --dir {0}'", path.string());
}

std::optional<FolderLock> FolderLock::try_take(const Folder& folder) {
  const std::filesystem::path path = folder.lock();
  Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, kOwnerOnly));
  if (file) {
    give_to_folder_owner(file.get(), path);
  } else if (errno == EEXIST) {
    file = Descriptor(open(path.c_str(), O_RDWR | O_NOFOLLOW | O_CLOEXEC));
  }
  if (file && flock(file.get(), LOCK_EX | LOCK_NB) == 0) return FolderLock(folder, std::move(file));
  if (errno == EWOULDBLOCK) return std::nullopt;
  fail_on(path);
}

FolderLock FolderLock::take(const Folder& folder) {
  std::optional<FolderLock> lock = try_take(folder);
  if (!lock) throw Error("{}: in use by another ratchetlogd or ratchetlogctl", folder.path.string());
  return std::move(*lock);
}

}  // namespace ratchetlog
