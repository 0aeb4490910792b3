#include "daemon/cli/passphrase.hpp"

#include <cerrno>
#include <cstdlib>

#include "daemon/output/publish/submission_key.hpp"
#include "daemon/seal/disk_reserve.hpp"
#include "daemon/seal/key_files.hpp"
#include "daemon/seal/step_file.hpp"
#include "daemon/service/service.hpp"

namespace ratchetlog {
namespace {

FolderLock lock_stopped_log(const Folder& folder) {
  std::optional<FolderLock> lock = FolderLock::try_take(folder);
  if (!lock) throw Error("{}: stop the daemon before changing the key's encryption", folder.path.string());
  return std::move(*lock);
}

}  // namespace

sign::PassphrasePtr find_passphrase(const std::optional<std::filesystem::path>& file) {
  if (file) return sign::Passphrase::read(*file);
  const char* credentials = std::getenv("CREDENTIALS_DIRECTORY");
  if (credentials == nullptr || *credentials == '\0') return nullptr;
  const std::filesystem::path credential = std::filesystem::path(credentials) / kPassphraseCredential;
  if (access(credential.c_str(), F_OK) != 0 && errno == ENOENT) return nullptr;
  return sign::Passphrase::read(credential);
}

void change_passphrase(const Target& target, const sign::PassphrasePtr& passphrase) {
  const Folder& folder = target.folder;
  folder.require_log();
  // A clean stop leaves no step key and nothing staged. So one save changes all that the log needs to start,
  // and a crash leaves it under the old passphrase or the new.
  with_own_daemon(lock_stopped_log(folder), target, [] {});
  const FolderLock lock = lock_stopped_log(folder);
  if (StepFile::holds_key(folder))
    throw Error("{}: a daemon has run meanwhile; stop it, and try again", folder.path.string());

  Host host;
  KeyFiles key_files(folder, host);
  const Signer signer = key_files.load(registry_with(target.plugins));
  key_files.write_with(passphrase);
  DiskReserve(folder, host).retry_with_room([&] {
    key_files.make_room_for(signer);
    publish::store_submission_key(folder, passphrase);
    key_files.install(signer);
  });
}

}  // namespace ratchetlog
