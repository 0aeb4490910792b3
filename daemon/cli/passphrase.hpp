// Where the programs get the passphrase of a log's key, and `encrypt-key` and `decrypt-key`. They throw with
// a line for the user.
#pragma once

#include <optional>
#include <ratchetlog/sign/passphrase.hpp>

#include "daemon/cli/with_daemon.hpp"

namespace ratchetlog {

// That of `file`, or else systemd's credential, or else null.
sign::PassphrasePtr find_passphrase(const std::optional<std::filesystem::path>& file);

// Encrypts a stopped log's keys with `passphrase`, or stores them unencrypted if that is null.
void change_passphrase(const Target& target, const sign::PassphrasePtr& passphrase);

}  // namespace ratchetlog
