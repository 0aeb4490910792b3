// Reads the small files that people carry between hosts. schema/log parses them and does no I/O. Each of
// these throws Error, naming the file, if it cannot be read, is far too large, or is not what it should be.
#pragma once

#include <filesystem>

#include "schema/log/attest/checkpoint.hpp"
#include "schema/log/attest/time_stamp.hpp"
#include "schema/log/device/enrolment.hpp"
#include "schema/log/format/redaction.hpp"
#include "schema/log/format/secret_key.hpp"

namespace ratchetlog {

PublicKeyFile load_public_key(const std::filesystem::path& path);
Checkpoint load_checkpoint(const std::filesystem::path& path);
Enrolment load_enrolment(const std::filesystem::path& path);
TsaRoots load_tsa_roots(const std::filesystem::path& path);

// Throws NewerFormat for one that a later version wrote.
SecretKeyFile load_secret_key(const std::filesystem::path& path);

// Reads a regular file straight into locked memory.
sign::Secret read_secret_file(const std::filesystem::path& path, std::size_t limit);

}  // namespace ratchetlog
