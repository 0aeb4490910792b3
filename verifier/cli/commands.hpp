// `verify` and `checkpoint`. Like every command, they return the exit code, and throw if they cannot check.
#pragma once

#include "verifier/options/options.hpp"

namespace ratchetlog {

struct VerifyOptions {
  bool json = false;
  std::optional<std::string> since_checkpoint;
  std::optional<std::string> save_checkpoint;
};

int run_verify(const CheckOptions& check, const VerifyOptions& options);
int run_checkpoint(const std::string& store);

}  // namespace ratchetlog
