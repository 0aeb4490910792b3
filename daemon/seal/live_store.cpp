#include "daemon/seal/live_store.hpp"

#include "daemon/seal/damaged_store.hpp"

namespace ratchetlog {
namespace {

constexpr Micros kWaitForReaders = 2 * kSecond;

std::filesystem::path existing_store(const Folder& folder, Host& host, Layout layout) {
  std::error_code absent;
  const std::uintmax_t size = std::filesystem::file_size(folder.store(), absent);
  if (absent ? absent != std::errc::no_such_file_or_directory : size > 0) return folder.store();
  if (std::filesystem::exists(folder.wal())) {
    throw Error("{}: is missing or empty, but its WAL is there; move {} away, as it is evidence",
                folder.store().string(), folder.wal().string());
  }
  host.write_durably(folder.store(), {}, kGroupMayRead);
  StoreWriter::create(folder.store(), host.sqlite_vfs(), layout);
  return folder.store();
}

}  // namespace

LiveStore::LiveStore(const Folder& folder, Host& host, Layout layout_if_lost, EndCheck check)
    : folder_(folder),
      host_(host),
      writer_(existing_store(folder, host, layout_if_lost), host.sqlite_vfs(), Journal::kWal, check) {}

void LiveStore::commit(Commit& commit, const PublicKeyFile& signer) {
  if (commits_ == 0) commit.keys.push_back(&signer);
  is_settled_ = false;
  try {
    writer_.commit(commit);
  } catch (const SqliteError& error) {
    if (error.code() != SQLITE_CORRUPT) throw;
    mark_store_as_damaged(folder_, host_, error);
  }
  is_settled_ = true;
  ++commits_;
}

void LiveStore::settle() {
  if (!is_settled_) writer_.settle();
  is_settled_ = true;
}

void LiveStore::remove_copied_secret() {
  writer_.set_copied_secret({});
  owes_checkpoint_ = !writer_.checkpoint(kWaitForReaders);
}

bool LiveStore::retry_checkpoint() {
  return owes_checkpoint_ && writer_.checkpoint(0) && std::exchange(owes_checkpoint_, false);
}

void LiveStore::checkpoint_for_stop() { static_cast<void>(writer_.checkpoint(kWaitForReaders)); }

}  // namespace ratchetlog
