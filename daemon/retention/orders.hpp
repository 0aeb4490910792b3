// Carries out legal holds and redaction orders, and seals an event for each. The calls that take a Pacer are
// tasks for the sealing thread. All throw Error.
#pragma once

#include "daemon/seal/pacer.hpp"

namespace ratchetlog {

// Its reason, if one is in force.
std::optional<std::string> legal_hold_of(const Folder& folder);

// Each returns the reason of the hold that was in force before, if any.
std::optional<std::string> place_legal_hold(Pacer& pacer, const Folder& folder, Host& host,
                                            const std::string& reason);
std::optional<std::string> release_legal_hold(Pacer& pacer, const Folder& folder, Host& host);

struct RedactionResult {
  std::int64_t seq = 0;
  bool is_new = false;  // False if the record had been redacted before.

  std::string text() const;
};

// The order is in base64.
RedactionResult carry_out_redaction(Pacer& pacer, const Folder& folder, const std::string& order);

// Seals an event for a redaction in another file, unless a hold forbids it. The argument is the order in
// base64, a space, and the file's name.
void permit_redaction_of_copy(Pacer& pacer, const Folder& folder, const std::string& argument);

// For an archive, an export or a mirror. `ask_permission` runs before anything is erased, and may throw.
RedactionResult redact_in_copy(const std::filesystem::path& store, const Redaction& order,
                               const PublicKeyFile& key, const std::function<void()>& ask_permission = {});

}  // namespace ratchetlog
