// The log's step key, and its file secret.key.step.
//
// The file is overwritten after each commit, and synced a moment later by another thread. A power cut can so
// leave it some steps behind the store, which a start makes up for. It is never ahead.
#pragma once

#include <ratchetlog/sign/passphrase.hpp>

#include "daemon/seal/folder.hpp"
#include "daemon/seal/host.hpp"
#include "daemon/seal/step_key.hpp"
#include "schema/store/queries.hpp"

namespace ratchetlog {

class StepFile {
 public:
  // It reads with the folder's passphrase, and writes with it too unless told otherwise.
  StepFile(const Folder& folder, Host& host)
      : path_(folder.step_key()), host_(host), for_reading_(folder.passphrase), for_writing_(for_reading_) {}

  // False after a clean stop. Throws Error if the file cannot be read.
  static bool holds_key(const Folder& folder);

  // What is left to tell that a lost key was encrypted.
  static bool has_room_for_encryption(const Folder& folder);

  // Null for none. Makes save() owed.
  void write_with(sign::PassphrasePtr passphrase) {
    for_writing_ = std::move(passphrase);
    unsynced_steps_.reset();
  }

  // Takes up this key, if the store's last seals lead from the file to it. Writes nothing.
  // Throws Error if the file cannot be read.
  [[nodiscard]] bool recover(const StepPublicKey& wanted, StoreQueries& store);

  // The key for the next seal, which is a new one unless one was recovered. Throws unless the file holds it.
  const StepKey& key();

  // Erases the key if this committed seal has spent it. After a closing seal, or if the file cannot
  // be written, save() is owed.
  void follow(const Seal& seal);

  // Whether the file may hold a key that is spent.
  bool owes_save() const { return !unsynced_steps_; }

  // Makes the file hold the present key and no other, durably, if that is owed.
  void save();

 private:
  StepKey key_in(Bytes copy) const;
  std::size_t size() const;
  sign::Secret content() const;

  std::filesystem::path path_;
  Host& host_;
  sign::PassphrasePtr for_reading_;
  sign::PassphrasePtr for_writing_;
  std::optional<StepKey> key_;
  std::optional<int> unsynced_steps_;  // Since the last save(). None if what the file holds is unknown.
};

}  // namespace ratchetlog
