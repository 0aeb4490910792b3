#include "ratchetlog/sign/secret_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "libsign/files/file_io.hpp"

namespace ratchetlog::sign {
namespace {

bool write_fully(int descriptor, Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    bytes = bytes.subspan(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
  return true;
}

}  // namespace

bool overwrite_in_place(int descriptor, Bytes content, mode_t mode) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) return false;
  // A secret must not go into a file that a careless copy has opened to others.
  if (status.st_size == 0 || (status.st_mode & ~mode & 0777) != 0) fchmod(descriptor, mode);

  const auto old_size = static_cast<std::size_t>(status.st_size);
  const Buffer zeros(old_size - std::min(old_size, content.size()));
  return write_fully(descriptor, content) && write_fully(descriptor, zeros);
}

SecretFile::Disk SecretFile::system_disk() {
  return {.overwrite =
              [](const std::filesystem::path& file, Bytes content) {
                // O_NONBLOCK, or a named pipe in the file's place would hang the writer.
                const OpenFile out(file, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK);
                if (!overwrite_in_place(out.get(), content, 0600)) fail_on_file(file);
              },
          .sync =
              [](const std::filesystem::path& path) {
                const OpenFile file(path, O_RDONLY);
                if (fsync(file.get()) != 0) fail_on_file(path);
              }};
}

SecretFile::SecretFile(std::filesystem::path path, Disk disk)
    : path_(std::move(path)), disk_(std::move(disk)) {}

void SecretFile::stage(Bytes content) {
  finish_install();
  write_durably(next_path(), content);
}

void SecretFile::install(Secret content) {
  stage(content.expose());
  restore(std::move(content));
}

void SecretFile::restore(Secret content) {
  half_installed_ = std::move(content);
  finish_install();
  // No sync: all that a power cut can bring back is the current secret, and the next one overwrites that.
  disk_.overwrite(next_path(), {});
}

void SecretFile::finish_install() {
  if (half_installed_.empty()) return;
  write_durably(path_, half_installed_.expose());
  half_installed_ = {};
}

void SecretFile::write_durably(const std::filesystem::path& file, Bytes content) const {
  disk_.overwrite(file, content);
  disk_.sync(file);
  // Always, as an earlier attempt may have made the file and failed before this. It is free when clean.
  disk_.sync(std::filesystem::absolute(file).parent_path());
}

}  // namespace ratchetlog::sign
