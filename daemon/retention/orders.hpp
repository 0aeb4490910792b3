// Legal holds and redactions, as chores of the sealing thread. Each returns a line for the person who asked,
// or throws Error.
#pragma once

#include "daemon/subsystem/subsystem.hpp"

namespace ratchetlog {

// Its reason, if one is in force.
std::optional<std::string> legal_hold_of(const Folder& folder);

std::string place_legal_hold(Pacer& pacer, const SubsystemContext& context, const std::string& reason);
std::string release_legal_hold(Pacer& pacer, const SubsystemContext& context, const std::string& reason);

// The order is in base64.
std::string carry_out_redaction(Pacer& pacer, const SubsystemContext& context, const std::string& order);

// Seals an event for a redaction in another file, unless a hold forbids it. The argument is the order in
// base64, a space, and the file's name.
std::string permit_redaction_of_copy(Pacer& pacer, const SubsystemContext& context,
                                     const std::string& argument);

// For an archive, an export or a mirror. `ask_permission` runs before anything is erased, and may throw.
std::string redact_in_copy(const std::filesystem::path& store, const Redaction& order,
                           const PublicKeyFile& key, const std::function<void()>& ask_permission = {});

}  // namespace ratchetlog
