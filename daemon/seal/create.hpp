// The two ways in which a key enters a folder from outside the log's own chain.
#pragma once

#include "daemon/seal/folder.hpp"
#include "daemon/seal/host.hpp"
#include "daemon/seal/signer.hpp"
#include "schema/store/tables.hpp"

namespace ratchetlog {

// Throws Error if any file of a log is in the folder, unless an interrupted create_log() left it.
void require_no_log(const Folder& folder);

// Makes the folder, if need be, and a stopped log in it. Never overwrites; on failure it leaves no log.
void create_log(const Folder& folder, Host& host, Signer first_key, Layout layout = Layout::kRows);

// Replaces the folder's key by one that no seal names, for when the old one is lost or in other hands.
// Returns the path of a copy of its public file. The next start signs with it, and only then makes the
// public-*.key that verifiers need beside the first.
std::filesystem::path install_fresh_key(const FolderLock& lock, Host& host, const PublicKeyFile& first_key,
                                        const Policy& policy, sign::SigningKey key);

}  // namespace ratchetlog
