#include "schema/store/mirror/folder.hpp"

#include <fcntl.h>

#include <cerrno>
#include <map>
#include <mutex>
#include <ratchetlog/sign/sha256.hpp>
#include <set>

#include "schema/base/file_io.hpp"
#include "schema/source/segments_folder.hpp"

namespace ratchetlog {
namespace {

std::filesystem::path store_behind(const std::filesystem::path& file) {
  return store_packed_into(file.parent_path()).value_or(file);
}

// Two stores that share a byte only wait for each other's readers.
bool lock_byte_of(const std::filesystem::path& store, const Descriptor& readers, int command, short type) {
  const Digest hash = sign::Sha256().update(bytes_of(store.filename().native())).finish();
  struct flock range {};
  range.l_type = type;
  range.l_start = static_cast<off_t>(ByteReader(hash).integer<std::uint32_t>() / 2);
  range.l_len = 1;
  return fcntl(readers.get(), command, &range) == 0;
}

}  // namespace

std::filesystem::path mirror_folder_around(const std::filesystem::path& file) {
  return folder_of(store_behind(file));
}

bool lock_against_removal(std::span<const std::filesystem::path> files) {
  static std::mutex mutex;
  static std::map<std::filesystem::path, Descriptor> readers_files;
  static std::set<std::filesystem::path> seen;
  const std::lock_guard lock(mutex);
  bool has_locked = false;
  for (const std::filesystem::path& file : files) {
    const std::filesystem::path store = store_behind(file);
    if (store.extension() != ".db" || !seen.insert(store).second) continue;
    const std::filesystem::path readers = readers_file_in(folder_of(store));
    const auto [opened, is_new] = readers_files.try_emplace(readers);
    if (is_new)
      opened->second = Descriptor(open(readers.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    if (opened->second && lock_byte_of(store, opened->second, F_OFD_SETLKW, F_RDLCK)) has_locked = true;
  }
  return has_locked;
}

std::optional<Descriptor> try_lock_out_readers(const std::filesystem::path& store) {
  const std::filesystem::path path = readers_file_in(folder_of(store));
  Descriptor readers(open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644));
  if (!readers) fail_on(path);
  if (lock_byte_of(store, readers, F_OFD_SETLK, F_WRLCK)) return readers;
  require_io(errno == EAGAIN || errno == EACCES, path);
  return std::nullopt;
}

}  // namespace ratchetlog
