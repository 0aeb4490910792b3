#include "schema/base/file_io.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cstring>
#include <thread>

#include "schema/base/clock.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog {

void fail_on(const std::filesystem::path& path) {
  throw Error("{}: {}", path.string(), std::strerror(errno));
}

void require_io(bool succeeded, const std::filesystem::path& path) {
  if (!succeeded) fail_on(path);
}

void write_all(const Descriptor& file, Bytes bytes, const std::filesystem::path& path) {
  while (!bytes.empty()) {
    const ssize_t written = write(file.get(), bytes.data(), bytes.size());
    require_io(written >= 0 || errno == EINTR, path);
    bytes = bytes.subspan(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
}

void write_file(const std::filesystem::path& file, Bytes content, mode_t mode) {
  const Descriptor out(open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, mode));
  if (!out) fail_on(file);
  write_all(out, content, file);
}

void sync_path(const std::filesystem::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  require_io(file && fsync(file.get()) == 0, path);
}

std::uint64_t size_of_file(const std::filesystem::path& file) {
  std::error_code absent;
  const std::uintmax_t size = std::filesystem::file_size(file, absent);
  return absent ? 0 : size;
}

std::filesystem::path folder_of(const std::filesystem::path& file) {
  return std::filesystem::absolute(file).parent_path();
}

bool lock_within(Micros timeout, const Descriptor& file, const std::filesystem::path& path) {
  const Micros deadline = Clock().since_boot() + timeout;
  while (flock(file.get(), LOCK_EX | LOCK_NB) != 0) {
    require_io(errno == EWOULDBLOCK, path);
    if (Clock().since_boot() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

}  // namespace ratchetlog
