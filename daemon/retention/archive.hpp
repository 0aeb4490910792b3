// Keeps what is about to be pruned in a store of its own.
#pragma once

#include "daemon/retention/closings.hpp"
#include "schema/log/chain/log_key.hpp"

namespace ratchetlog {

struct ArchiveJob {
  const Folder& folder;
  const PublicKeyFile& key;  // The daemon's present one.
  std::filesystem::path destination;
  ClosingRow after;  // The last closing seal that was pruned before.
  ClosingRow last;
  bool keeps_damage = false;
  Layout layout = Layout::kPacked;  // Or kSegment. Damage is kept in the layout that it has.
};

struct Archive {
  std::filesystem::path file;
  ArchiveContents contents;
  std::string damage;  // What does not verify in it, if anything.
};

// Returns the new file, once it holds every row that the prune will remove, has been verified and is durable.
// Otherwise it throws and leaves none. With `keeps_damage`, what does not verify is copied as it is.
Archive write_archive(const ArchiveJob& job, ClosingSeals& source, const sign::Registry& registry,
                      const std::function<void()>& keep_going);

// Removes the drafts that were left when a daemon of this log was killed. They hold log text.
void remove_archive_drafts(const std::filesystem::path& destination, std::string_view log_name);

}  // namespace ratchetlog
