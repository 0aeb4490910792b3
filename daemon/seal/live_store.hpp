// The store that a daemon appends to, with what the daemon knows of its state on the disk.
#pragma once

#include "daemon/seal/folder.hpp"
#include "daemon/seal/host.hpp"
#include "schema/store/writer.hpp"

namespace ratchetlog {

class LiveStore {
 public:
  // A lost store is made anew in this layout, since logging must go on.
  LiveStore(const Folder& folder, Host& host, Layout layout_if_lost = Layout::kRows,
            EndCheck check = EndCheck::kSkip);

  // The first commit also adds `signer`, if the store lacks that key. Damage that it meets is marked for the
  // next start.
  void commit(Commit& commit, const PublicKeyFile& signer);

  // A commit that failed can still appear after a crash, and one that a killed process left unsynced can
  // still vanish. After this, what the store shows is what it keeps.
  void settle();

  // Removes the period secret that a clean stop copied into the store, and empties the WAL. Until the main
  // file has lost that secret, deleting the WAL would undo the whole run unnoticed.
  void remove_copied_secret();

  // Whether a reader has kept remove_copied_secret() from emptying the WAL.
  bool owes_checkpoint() const { return owes_checkpoint_; }

  // Tries again, without waiting. True if that is what emptied it.
  bool retry_checkpoint();

  // Waits a moment for readers. If they stay, so does the WAL, and the store is just as complete.
  void checkpoint_for_stop();

  StoreWriter& writer() { return writer_; }
  StoreQueries& queries() { return writer_.queries(); }

 private:
  Folder folder_;
  Host& host_;
  StoreWriter writer_;
  std::int64_t commits_ = 0;
  bool is_settled_ = false;
  bool owes_checkpoint_ = false;
};

}  // namespace ratchetlog
