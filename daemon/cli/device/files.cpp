#include "daemon/cli/device/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "schema/base/error.hpp"
#include "schema/base/file_io.hpp"

namespace ratchetlog::device {
namespace {

void sync_folder_of(const std::filesystem::path& path) {
  sync_path(folder_of(std::filesystem::canonical(path)));
}

}  // namespace

void overwrite_durably(const std::filesystem::path& file, Bytes content, mode_t mode) {
  const Descriptor descriptor(open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, mode));
  struct stat status {};
  require_io(descriptor && fstat(descriptor.get(), &status) == 0, file);
  const Buffer zeros(std::max(static_cast<std::size_t>(status.st_size), content.size()) - content.size());
  write_all(descriptor, content, file);
  write_all(descriptor, zeros, file);
  require_io(fdatasync(descriptor.get()) == 0, file);
  if (status.st_size == 0) sync_folder_of(file);
}

void make_folder(const std::filesystem::path& folder) {
  std::error_code failure;
  const bool made = std::filesystem::create_directories(folder, failure);
  if (failure) throw Error("{}: {}", folder.string(), failure.message());
  if (!made) return;
  require_io(chmod(folder.c_str(), 0700) == 0, folder);
  sync_folder_of(folder);
}

}  // namespace ratchetlog::device
