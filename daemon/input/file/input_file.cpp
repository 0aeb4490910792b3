#include "daemon/input/file/input_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace ratchetlog {

struct stat examine_input(const std::string& path) {
  struct stat status {};
  const bool readable = path == "-" ? fstat(STDIN_FILENO, &status) == 0
                                    : stat(path.c_str(), &status) == 0 && eaccess(path.c_str(), R_OK) == 0;
  if (!readable) throw BadInput("{}", std::strerror(errno));
  if (S_ISDIR(status.st_mode)) throw BadInput("this is a folder; name the files in it");
  return status;
}

InputFile::InputFile(const std::string& path, std::function<void(std::uint64_t)> on_read)
    : on_read_(std::move(on_read)),
      buffer_(128 * 1024),
      descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY)) {
  if (!descriptor_) throw BadInput("{}", std::strerror(errno));
}

bool InputFile::is_ready_within(Micros timeout) const {
  pollfd wanted{.fd = descriptor_.get(), .events = POLLIN};
  return ended_ || poll(&wanted, 1, static_cast<int>(timeout / kMillisecond)) > 0;
}

std::string_view InputFile::next() {
  if (ended_) return {};
  ssize_t count = 0;
  while ((count = read(descriptor_.get(), buffer_.data(), buffer_.size())) < 0) {
    if (errno != EINTR) throw BadInput("{}", std::strerror(errno));
  }
  ended_ = count == 0;
  on_read_(static_cast<std::uint64_t>(count));
  return {buffer_.data(), static_cast<std::size_t>(count)};
}

}  // namespace ratchetlog
