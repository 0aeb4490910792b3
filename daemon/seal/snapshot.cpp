#include "daemon/seal/snapshot.hpp"

#include "schema/base/new_file.hpp"
#include "schema/store/page_copy.hpp"

namespace ratchetlog {

bool write_snapshot(const Folder& folder, const std::filesystem::path& out) {
  NewFile copy(out, kGroupMayRead);
  UntrustedStore store(folder.store());
  if (!store.schema().tables_readable) {
    throw Error("{}: {}; copy the folder instead, without its secret.key files", folder.store().string(),
                store.schema().faults.back());
  }

  const bool end_is_proven = copy_store_pages(store, copy.draft());
  copy.publish();
  return end_is_proven;
}

}  // namespace ratchetlog
