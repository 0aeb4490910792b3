#include "schema/store/store_files.hpp"

#include <sys/stat.h>

#include <algorithm>

namespace ratchetlog {

bool names_daemons_store(const std::filesystem::path& path) {
  std::error_code absent;
  return path.filename() == "log.db" || std::filesystem::exists(tail_file_of(path), absent);
}

StoreFiles::StoreFiles(const std::filesystem::path& store) {
  const auto look_at = [&](const char* suffix) -> File {
    struct stat status {};
    if (stat((store.native() + suffix).c_str(), &status) != 0) return {};
    return {status.st_ino, status.st_size, {status.st_mtim.tv_sec, status.st_mtim.tv_nsec}};
  };
  files_ = {look_at(""), look_at("-wal"), look_at("-shm")};
}

bool StoreFiles::are_the_same_files_as(const StoreFiles& other) const {
  return std::ranges::equal(files_, other.files_, {}, &File::inode, &File::inode);
}

}  // namespace ratchetlog
