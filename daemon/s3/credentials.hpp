// Finds the credentials for a bucket. It asks no server for them, and so no instance metadata service. No
// error quotes a file, a command or what that printed.
#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "schema/base/micros.hpp"

namespace ratchetlog::s3 {

struct Credentials {
  std::string key_id;
  std::string secret;
  std::string session_token;  // May be empty.
  std::optional<Micros> expires_at;
};

// The first that is set counts: the command, the file or the profile, the environment's keys, and AWS's usual
// file.
struct CredentialSettings {
  std::vector<std::string> command;
  std::filesystem::path file;
  std::string profile;
};

// One thread at a time may use it.
class CredentialSource {
 public:
  explicit CredentialSource(CredentialSettings settings) : settings_(std::move(settings)) {}

  // A file is read each time. A command is run again shortly before its credentials expire. Throws Error.
  Credentials get(const std::atomic<bool>& cancelled);

  // After a refusal: the next get() runs the command again.
  void forget() { from_command_.reset(); }

 private:
  Credentials ask_command(const std::vector<std::string>& words, const std::atomic<bool>& cancelled);
  Credentials read_file(const std::filesystem::path& file, const std::atomic<bool>& cancelled);

  const CredentialSettings settings_;
  std::optional<Credentials> from_command_;
  Micros ask_again_at_ = 0;
};

// The JSON that a `credential_process` prints. Throws Error.
Credentials parse_process_output(std::string_view output);

// Of an environment variable. Empty if it is not set.
std::string variable(const char* name);

}  // namespace ratchetlog::s3
