#include "daemon/seal/fresh_key_file.hpp"

#include <optional>

#include "schema/base/file_io.hpp"
#include "schema/base/folder_listing.hpp"
#include "schema/files/load.hpp"
#include "schema/store/untrusted_store.hpp"

namespace ratchetlog {
namespace {

std::optional<PublicKeyFile> saved_fresh_key(const Folder& folder) {
  try {
    return load_public_key(folder.fresh_public_key());
  } catch (const Error&) {
    return std::nullopt;  // It is whole before its secret half is installed.
  }
}

bool has_signed(const PublicKeyFile& key, StoreQueries& store) {
  const std::optional<PublicKeyFile> named = store.key_for(key.first_period());
  return named && named->identity() == key.identity();
}

// Version 1.0.0 left them on a full disk.
void remove_empty_key_files(const Folder& folder) {
  for (const auto& entry : std::filesystem::directory_iterator(folder.path)) {
    const std::filesystem::path& file = entry.path();
    if (is_public_key_name(file.filename().string()) && file != folder.public_key() &&
        size_of_file(file) == 0)
      unlink(file.c_str());
  }
}

}  // namespace

void save_fresh_key_file(const Folder& folder, Host& host, const PublicKeyFile& key) {
  // No start may have got as far as publishing the one before.
  if (const auto earlier = saved_fresh_key(folder);
      earlier &&
      UntrustedStore(folder.store()).read([&](StoreQueries& store) { return has_signed(*earlier, store); })) {
    publish_key_file(folder, host, *earlier);
  }
  host.write_whole(folder.fresh_public_key(), key.text(), kAnyoneMayRead);
}

void publish_fresh_key_files(const Folder& folder, Host& host, const PublicKeyFile& at_start,
                             StoreQueries& store) {
  remove_empty_key_files(folder);
  for (const auto& key : {saved_fresh_key(folder), std::optional(at_start)}) {
    if (key && key->is_fresh() && key->log() == at_start.log() && has_signed(*key, store))
      publish_key_file(folder, host, *key);
  }
}

void publish_key_file(const Folder& folder, Host& host, const PublicKeyFile& key) {
  const std::filesystem::path file = folder.later_public_key(key.fingerprint());
  if (size_of_file(file) == 0) host.write_whole(file, key.text(), kAnyoneMayRead);
}

}  // namespace ratchetlog
