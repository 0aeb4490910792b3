// The files and rules that each end of a TLS connection is set up from. All files are in PEM form.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ratchetlog {

// With neither `ca` nor `fingerprints`, clients are not asked for a certificate.
struct TlsServerSettings {
  std::filesystem::path cert;
  std::filesystem::path key;
  std::filesystem::path ca;
  std::vector<std::string> names;         // Narrows `ca`; empty for any name that it has certified.
  std::vector<std::string> fingerprints;  // As "sha-256:AB:..." or "sha-1:AB:...".
};

struct TlsClientSettings {
  std::filesystem::path ca;    // The only certificates to trust; empty for the system's.
  std::filesystem::path cert;  // The client's own, for a server that asks; may be empty.
  std::filesystem::path key;
};

}  // namespace ratchetlog
