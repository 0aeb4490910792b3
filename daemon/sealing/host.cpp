#include "daemon/sealing/host.hpp"

#include <fcntl.h>
#include <sodium.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "schema/file_io.hpp"

namespace ratchetlog {

void Host::fill_random(std::span<std::uint8_t> bytes) { randombytes_buf(bytes.data(), bytes.size()); }

Digest Host::random_digest() {
  Digest digest;
  fill_random(digest);
  return digest;
}

void Host::overwrite(const std::filesystem::path& file, Bytes content, mode_t mode) {
  // No links: root must not be led out of a folder that another user owns.
  Descriptor descriptor(open(file.c_str(), O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  if (!descriptor && errno == ENOENT) {
    descriptor = Descriptor(open(file.c_str(), O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, mode));
    if (descriptor) give_to_folder_owner(descriptor.get(), file);
  }
  struct stat status {};
  require_io(descriptor && fstat(descriptor.get(), &status) == 0, file);
  // A secret must not go into a file that a careless copy has opened to others.
  if (status.st_size == 0 || (status.st_mode & ~mode & 0777) != 0) fchmod(descriptor.get(), mode);

  write_all(descriptor, content, file);
  const auto old_size = static_cast<std::size_t>(status.st_size);
  if (old_size > content.size()) write_all(descriptor, Buffer(old_size - content.size()), file);
}

void Host::sync(const std::filesystem::path& path) { sync_path(path); }

DiskSpace Host::space(const std::filesystem::path& folder) {
  struct statvfs status {};
  require_io(statvfs(folder.c_str(), &status) == 0, folder);
  return {std::uint64_t{status.f_bavail} * status.f_frsize, std::uint64_t{status.f_blocks} * status.f_frsize};
}

void Host::write_durably(const std::filesystem::path& file, Bytes content, mode_t mode) {
  overwrite(file, content, mode);
  sync(file);
  // Always, as an earlier attempt may have made the file and failed before this. It is free when clean.
  sync(folder_of(file));
}

void give_to_folder_owner(int descriptor, const std::filesystem::path& file) {
  struct stat folder {};
  if (geteuid() != 0 || stat(folder_of(file).c_str(), &folder) != 0) return;
  // Some file systems have no owners to change.
  [[maybe_unused]] const int changed = fchown(descriptor, folder.st_uid, folder.st_gid);
}

}  // namespace ratchetlog
