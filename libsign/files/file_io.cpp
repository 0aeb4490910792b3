#include "libsign/files/file_io.hpp"

#include <fcntl.h>

#include <cerrno>
#include <system_error>

namespace ratchetlog::sign {

void fail_on_file(const std::filesystem::path& file) {
  const std::string cause = std::generic_category().message(errno);
  throw KeyError(KeyError::Cause::kFile, file.string() + ": " + cause);
}

OpenFile::OpenFile(std::filesystem::path file, int flags)
    : file_(std::move(file)), descriptor_(open(file_.c_str(), flags | O_CLOEXEC, 0600)) {
  if (descriptor_ < 0) fail_on_file(file_);
}

Secret OpenFile::read(std::size_t most) const {
  Secret space(most);
  std::size_t used = 0;
  while (used < most) {
    const ssize_t got = ::read(descriptor_, space.expose_for_writing().data() + used, most - used);
    if (got == 0) return Secret::copy_of(space.expose().first(used));
    if (got > 0) used += static_cast<std::size_t>(got);
    if (got < 0 && errno != EINTR) fail_on_file(file_);
  }
  return space;
}

}  // namespace ratchetlog::sign
