// Makes a self-signed certificate, for a site that has no certificate authority.
#pragma once

#include <filesystem>
#include <string>

namespace ratchetlog {

// Makes a self-signed certificate for a host name or address, good for ten years at either end of a
// connection, and its key (RSA-3072, mode 0600). Returns its fingerprint, "sha-256:0A:1B:...".
// Never overwrites. Throws Error, and then leaves neither file.
std::string make_certificate(const std::string& name, const std::filesystem::path& certificate,
                             const std::filesystem::path& key);

}  // namespace ratchetlog
