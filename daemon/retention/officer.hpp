// The redaction officer's side. It needs no state folder, and belongs on another host than the log.
// Keys are Ed25519 in PEM, as `openssl genpkey -algorithm ed25519` makes them too. Every call throws Error.
#pragma once

#include "schema/proof/proof.hpp"

namespace ratchetlog {

void make_officer_key(const std::filesystem::path& secret, const std::filesystem::path& public_half);

// From its public file.
Digest read_officer_key(const std::filesystem::path& path);

// It takes a proof that holds, and refuses an event.
using OrderSigner = std::function<Redaction(const Proof&, const CheckedProof&)>;

// Reads the secret key, and so asks for its passphrase, just once.
OrderSigner make_order_signer(const std::filesystem::path& secret, std::vector<LogKeyPtr> log_keys,
                              std::string reason);

}  // namespace ratchetlog
