#include "daemon/input/tail/position.hpp"

#include <fmt/format.h>

#include <sstream>

#include "daemon/config/listener_url.hpp"

namespace ratchetlog::input {

std::string FilePosition::text() const {
  // All bookmarks together must fit into a seal. The path only helps to find the file.
  constexpr std::size_t kMostOfPath = 400;
  return fmt::format(" {:x} {:x} {:x} {:x} {:x} {}", key_id, file, offset, head_mark, tail_mark,
                     percent_encode(path).substr(0, kMostOfPath));
}

std::optional<FilePosition> FilePosition::parse(const std::string& text) {
  FilePosition read;
  std::istringstream words(text);
  if (!(words >> std::hex >> read.key_id >> read.file >> read.offset >> read.head_mark >> read.tail_mark >>
        read.path))
    return std::nullopt;
  read.path = percent_decode(read.path);
  return read;
}

}  // namespace ratchetlog::input
