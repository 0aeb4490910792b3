#include "schema/store/segment/bytes.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <memory>
#include <tuple>

#include "schema/base/error.hpp"
#include "schema/base/file_io.hpp"

namespace ratchetlog {
namespace {

auto identity_of_file(const struct stat& status) {
  return std::tuple(status.st_dev, status.st_ino, status.st_size, status.st_mtim.tv_sec,
                    status.st_mtim.tv_nsec);
}

}  // namespace

SegmentBytes SegmentBytes::in_memory(Buffer bytes) {
  const auto kept = std::make_shared<const Buffer>(std::move(bytes));
  return {kept->size(), [kept](std::uint64_t offset, std::size_t count) {
            return to_buffer(Bytes(*kept).subspan(offset, count));
          }};
}

SegmentBytes SegmentBytes::in_file(const std::filesystem::path& file) {
  struct stat at_first {};
  require_io(stat(file.c_str(), &at_first) == 0, file);
  if (!S_ISREG(at_first.st_mode)) throw Error("{}: not a regular file", file.string());
  const auto read = [file, identity = identity_of_file(at_first)](std::uint64_t offset, std::size_t count) {
    const Descriptor opened(open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (!opened) fail_on(file);
    Buffer bytes(count);
    std::size_t done = 0;
    for (ssize_t got = 1; done < count && got > 0; done += static_cast<std::size_t>(got)) {
      got = pread(opened.get(), &bytes[done], count - done, static_cast<off_t>(offset + done));
      require_io(got >= 0, file);
    }
    struct stat now {};
    require_io(fstat(opened.get(), &now) == 0, file);
    if (done < count || identity_of_file(now) != identity)
      throw Error("{}: changed while it was read; try again", file.string());
    return bytes;
  };
  return {static_cast<std::uint64_t>(at_first.st_size), read};
}

bool SegmentBytes::have_title() const {
  constexpr std::string_view kStart = "ratchetlog segment ";
  return size >= kStart.size() && text_of(read(0, kStart.size())) == kStart;
}

}  // namespace ratchetlog
