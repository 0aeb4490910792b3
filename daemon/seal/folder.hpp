// The state folder: one log, its key, and at most one writer.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <memory>
#include <optional>

#include "schema/base/descriptor.hpp"
#include "schema/log/format/tail.hpp"
#include "schema/store/store_files.hpp"

namespace ratchetlog {
namespace sign {
class Passphrase;
}

// The name under which systemd hands a service the passphrase of the key.
inline constexpr std::string_view kPassphraseCredential = "ratchetlog.passphrase";

inline constexpr mode_t kOwnerOnly = 0600;
inline constexpr mode_t kGroupMayRead = 0640;
inline constexpr mode_t kAnyoneMayRead = 0644;

struct Folder {
  std::filesystem::path path;
  std::shared_ptr<sign::Passphrase> passphrase;  // Of its secret files; null if none was given.

  std::filesystem::path store() const { return path / "log.db"; }
  std::filesystem::path wal() const { return path / "log.db-wal"; }
  std::filesystem::path tail() const { return tail_file_of(store()); }
  std::filesystem::path public_key() const { return path / "public.key"; }
  std::filesystem::path later_public_key(std::string_view fingerprint) const {
    return path / ("public-" + std::string(fingerprint.substr(0, 8)) + ".key");
  }
  std::filesystem::path fresh_public_key() const { return path / "fresh.pub"; }
  std::filesystem::path secret_key() const { return path / "secret.key"; }
  std::filesystem::path next_key() const { return path / "secret.key.next"; }
  std::filesystem::path step_key() const { return path / "secret.key.step"; }
  std::filesystem::path reserve() const { return path / "reserve"; }
  std::filesystem::path init_marker() const { return path / "init-unfinished"; }
  std::filesystem::path damage_marker() const { return path / "store-damaged"; }
  std::filesystem::path lock() const { return path / "lock"; }
  std::filesystem::path control_socket() const { return path / "control.sock"; }

  // Whether all that is here is what an interrupted `init` has left.
  bool init_is_unfinished() const;

  // Throws Error, which says to run `init`, unless a log was ever made here.
  void require_log() const;
};

// The right to write in a folder. The kernel takes it back however the process ends.
class FolderLock {
 public:
  // Nothing if another process holds it. Throws Error.
  static std::optional<FolderLock> try_take(const Folder& folder);

  // Throws Error if another process holds it.
  static FolderLock take(const Folder& folder);

  const Folder& folder() const { return folder_; }

 private:
  FolderLock(Folder folder, Descriptor directory, Descriptor file)
      : folder_(std::move(folder)), directory_(std::move(directory)), file_(std::move(file)) {}

  Folder folder_;
  Descriptor directory_;  // Locked because the file can be deleted.
  Descriptor file_;       // Locked because version 1.0.0 looks only there.
};

}  // namespace ratchetlog
