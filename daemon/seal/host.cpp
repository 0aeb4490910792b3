#include "daemon/seal/host.hpp"

#include <fcntl.h>
#include <sodium.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <ratchetlog/sign/secret_file.hpp>

#include "schema/base/file_io.hpp"

namespace ratchetlog {
namespace {

// By statfs's f_type. Each writes a changed block to a new place.
constexpr std::array<std::pair<std::uint32_t, const char*>, 7> kCopyOnWriteFileSystems{{
    {0x9123683e, "btrfs"},
    {0x2fc12fc1, "ZFS"},
    {0xca451a4e, "bcachefs"},
    {0xf2f52010, "F2FS"},
    {0x3434, "NILFS"},
    {0x72b6, "JFFS2"},
    {0x24051905, "UBIFS"},
}};

// No links: root must not be led out of a folder that another user owns. For reading too, which
// posix_fallocate needs on a file system that cannot allocate by itself.
Descriptor open_or_create(const std::filesystem::path& file, mode_t mode) {
  Descriptor descriptor(open(file.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  if (!descriptor && errno == ENOENT) {
    descriptor = Descriptor(open(file.c_str(), O_RDWR | O_CLOEXEC | O_CREAT | O_EXCL, mode));
    if (descriptor) give_to_folder_owner(descriptor.get(), file);
  }
  if (!descriptor) fail_on(file);
  return descriptor;
}

bool is_mounted_with_data_journal(dev_t device) {
  const std::string numbers = fmt::format(" {}:{} ", major(device), minor(device));
  std::ifstream mounts("/proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    if (line.find(numbers) != std::string::npos)
      return line.find(",data=journal", line.rfind(' ')) != std::string::npos;
  }
  return false;
}

}  // namespace

void Host::fill_random(std::span<std::uint8_t> bytes) { randombytes_buf(bytes.data(), bytes.size()); }

Digest Host::random_digest() {
  Digest digest;
  fill_random(digest);
  return digest;
}

void Host::overwrite(const std::filesystem::path& file, Bytes content, mode_t mode) {
  const Descriptor descriptor = open_or_create(file, mode);
  require_io(sign::overwrite_in_place(descriptor.get(), content, mode), file);
}

void Host::allocate(const std::filesystem::path& file, std::uint64_t size, mode_t mode) {
  const Descriptor descriptor = open_or_create(file, mode);
  errno = posix_fallocate(descriptor.get(), 0, static_cast<off_t>(size));
  require_io(errno == 0, file);
}

void Host::sync(const std::filesystem::path& path) { sync_path(path); }

DiskSpace Host::space(const std::filesystem::path& folder) {
  struct statvfs status {};
  require_io(statvfs(folder.c_str(), &status) == 0, folder);
  return {std::uint64_t{status.f_bavail} * status.f_frsize, std::uint64_t{status.f_blocks} * status.f_frsize};
}

std::optional<std::string> Host::file_system_keeping_old_blocks(const std::filesystem::path& folder) {
  struct statfs system {};
  struct stat status {};
  require_io(statfs(folder.c_str(), &system) == 0 && stat(folder.c_str(), &status) == 0, folder);
  for (const auto& [type, name] : kCopyOnWriteFileSystems) {
    if (type == static_cast<std::uint32_t>(system.f_type)) return name;
  }
  if (is_mounted_with_data_journal(status.st_dev)) return "ext4 with data=journal";
  return std::nullopt;
}

void Host::write_durably(const std::filesystem::path& file, Bytes content, mode_t mode) {
  overwrite(file, content, mode);
  sync(file);
  // Always, as an earlier attempt may have made the file and failed before this. It is free when clean.
  sync(folder_of(file));
}

void Host::write_whole(const std::filesystem::path& file, std::string_view text, mode_t mode,
                       IfPresent if_present) {
  write_whole_file(file, text, mode, if_present,
                   {std::bind_front(&Host::overwrite, this), std::bind_front(&Host::sync, this)});
}

void give_to_folder_owner(int descriptor, const std::filesystem::path& file) {
  struct stat folder {};
  if (geteuid() != 0 || stat(folder_of(file).c_str(), &folder) != 0) return;
  // Some file systems have no owners to change.
  [[maybe_unused]] const int changed = fchown(descriptor, folder.st_uid, folder.st_gid);
}

}  // namespace ratchetlog
