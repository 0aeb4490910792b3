// The ordinary Ed25519 key by which witnesses know a log. It proves nothing to a verifier: whoever steals it
// can lead a witness along a fork from then on, but cannot take back or backdate what was cosigned.
#pragma once

#include <ratchetlog/sign/passphrase.hpp>

#include "daemon/seal/folder.hpp"
#include "schema/log/attest/note.hpp"

namespace ratchetlog::publish {

class SubmissionKey {
 public:
  // Reads the log's, and first makes it if there is none. Throws Error.
  SubmissionKey(const Folder& log, const std::string& log_name);

  const NoteKey& public_key() const { return public_key_; }

  SignatureLine sign(std::string_view head) const;

 private:
  NoteKey public_key_;
  sign::Secret secret_;
};

// Stores the log's key, if it has one, under `passphrase`, or unencrypted if that is null, and erases the old
// file. It may be under either passphrase before, so the call can be repeated. Throws Error.
void store_submission_key(const Folder& log, const sign::PassphrasePtr& passphrase);

// What `ratchetlogctl submission-key` does.
void print_submission_key(const Folder& log);

}  // namespace ratchetlog::publish
