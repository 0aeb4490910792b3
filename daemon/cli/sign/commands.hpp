// The commands of ratchetlog-sign. Each throws with a line for the user.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace ratchetlog::signing_tool {

// As typed.
struct Options {
  std::string key;
  std::vector<std::string> plugins;
  std::optional<std::string> passphrase_file;
  std::optional<std::string> new_passphrase_file;
  std::optional<std::string> scheme;
  std::optional<std::string> public_key;
  std::optional<std::string> signature;
  std::optional<std::string> periods;
  std::optional<std::string> to;
  std::vector<std::string> files;
  bool allow_weak = false;
  bool json = false;
};

void generate(const Options& options);
void sign_files(const Options& options);
void update(const Options& options);
void print_status(const Options& options);
void print_public_key(const Options& options);

// Without a new passphrase, it leaves the key unencrypted.
void change_passphrase(const Options& options);

// Whether every file has a signature that is accepted.
bool verify_files(const Options& options);

}  // namespace ratchetlog::signing_tool
