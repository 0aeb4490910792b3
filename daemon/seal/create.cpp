#include "daemon/seal/create.hpp"

#include <sys/stat.h>

#include <cerrno>

#include "daemon/seal/disk_reserve.hpp"
#include "daemon/seal/fresh_key_file.hpp"
#include "daemon/seal/sealer.hpp"
#include "schema/base/file_io.hpp"
#include "schema/store/untrusted_store.hpp"

namespace ratchetlog {
namespace {

std::array<std::filesystem::path, 7> files_of_log(const Folder& folder) {
  return {folder.store(), folder.secret_key(), folder.public_key(), folder.wal(),
          folder.tail(),  folder.next_key(),   folder.step_key()};
}

void remove_unfinished_log(const Folder& folder) {
  std::error_code ignored;  // Making the file anew names the cause.
  for (const auto& file : files_of_log(folder)) std::filesystem::remove(file, ignored);
  for (const char* suffix : {"-journal", "-shm"})
    std::filesystem::remove(folder.store().string() + suffix, ignored);
}

void make_folder(const std::filesystem::path& path, Host& host) {
  const std::filesystem::path parent = (std::filesystem::absolute(path) / "").parent_path().parent_path();
  std::error_code ignored;  // mkdir names the cause.
  std::filesystem::create_directories(parent, ignored);
  if (mkdir(path.c_str(), 0750) == 0) return host.sync(parent);
  if (errno != EEXIST) fail_on(path);
}

// The successor starts after all that the store holds, so that it never signs a period twice.
Succession succession_in(const Folder& folder, const Digest& log) {
  UntrustedStore store(folder.store());
  store.require_tables();
  return store.read([&](StoreQueries& queries) {
    std::optional<SealRow> last = newest_readable_seal(queries);
    const auto key = last && last->sound ? queries.key_for(last->seal.period) : std::nullopt;
    if (!key || key->log() != log) {
      throw Error(
          "{}: does not end in a seal of the log that {} names; keep it as evidence, and start a new log "
          "with 'init'",
          folder.store().string(), folder.public_key().string());
    }
    last->seal.log = log;
    last->seal.key = key->identity();
    // A named successor owns the next period, even if it has signed nothing.
    const std::int64_t skipped = last->seal.extensions.successor ? 1 : 0;
    return Succession{log, number_after(last->seal.period + skipped, folder), last->seal.hash()};
  });
}

}  // namespace

void require_no_log(const Folder& folder) {
  if (folder.init_is_unfinished()) return;
  for (const auto& file : files_of_log(folder)) {
    std::error_code absent;
    if (std::filesystem::exists(std::filesystem::symlink_status(file, absent))) {
      throw Error("{}: already exists, and init never overwrites", file.string());
    }
  }
}

void create_log(const Folder& folder, Host& host, Signer first_key, Layout layout) {
  make_folder(folder.path, host);
  const FolderLock lock = FolderLock::take(folder);
  require_no_log(folder);
  try {
    host.write_durably(folder.init_marker(), {}, kOwnerOnly);
    remove_unfinished_log(folder);
    host.write_durably(folder.public_key(), bytes_of(first_key.public_key().text()), kAnyoneMayRead);
    host.write_durably(folder.store(), {}, kGroupMayRead);
    StoreWriter::create(folder.store(), host.sqlite_vfs(), layout);
    Sealer::create(lock, host, std::move(first_key));
    std::filesystem::remove(folder.init_marker());
    host.sync(folder.path);
  } catch (...) {
    remove_unfinished_log(folder);
    unlink(folder.init_marker().c_str());
    throw;
  }
}

std::filesystem::path install_fresh_key(const FolderLock& lock, Host& host, const PublicKeyFile& first_key,
                                        const Policy& policy, sign::SigningKey key) {
  const Folder& folder = lock.folder();
  // A kill may have left the last seal unsynced, and the key must not follow one that can still vanish.
  if (size_of_file(folder.wal()) > 0) host.sync(folder.wal());
  Signer signer(
      {.name = first_key.name, .policy = policy, .succession = succession_in(folder, first_key.log())},
      std::move(key));
  signer.try_out();
  KeyFiles key_files(folder, host);
  DiskReserve(folder, host).retry_with_room([&] {
    save_fresh_key_file(folder, host, signer.public_key());
    key_files.make_room_for(signer);
    key_files.install(signer);
  });
  return folder.fresh_public_key();
}

}  // namespace ratchetlog
