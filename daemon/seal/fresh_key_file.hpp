// A fresh key's public-*.key appears only once the key has signed. To a verifier, a key that it is handed and
// that has signed nothing means that the log was rolled back. The calls throw Error.
#pragma once

#include "daemon/seal/folder.hpp"
#include "daemon/seal/host.hpp"
#include "schema/store/queries.hpp"

namespace ratchetlog {

// Keeps the public half under a name that nobody takes for a key to verify with.
void save_fresh_key_file(const Folder& folder, Host& host, const PublicKeyFile& key);

// Writes public-*.key for the saved key and for `at_start`, if each is fresh and the store names it.
void publish_fresh_key_files(const Folder& folder, Host& host, const PublicKeyFile& at_start,
                             StoreQueries& store);

// Writes this key's public-*.key, whole or not at all, unless it is there.
void publish_key_file(const Folder& folder, Host& host, const PublicKeyFile& key);

}  // namespace ratchetlog
