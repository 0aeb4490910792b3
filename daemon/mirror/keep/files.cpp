#include "daemon/mirror/keep/files.hpp"

#include <fcntl.h>

#include "daemon/seal/folder.hpp"
#include "schema/base/error.hpp"
#include "schema/base/file_io.hpp"
#include "schema/store/mirror/folder.hpp"

namespace ratchetlog::mirror {

std::filesystem::path store_file(const std::filesystem::path& out, const std::string& stem,
                                 std::size_t branch) {
  return out / (branch == 0 ? stem + ".db" : fmt::format("{}.fork-{}.db", stem, branch));
}

Descriptor lock_log(const std::filesystem::path& out, const std::string& stem, Micros timeout) {
  const std::filesystem::path path = mirror_notes_in(out) / (stem + ".lock");
  Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, kGroupMayRead));
  if (!file) fail_on(path);
  if (!lock_within(timeout, file, path)) throw Error("{}: held by another mirror", path.string());
  return file;
}

}  // namespace ratchetlog::mirror
