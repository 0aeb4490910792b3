// The work of `verify`: check the whole log, print the verdict, and keep a checkpoint if asked to.
#pragma once

#include "verifier/options/options.hpp"

namespace ratchetlog {

struct VerifyOptions {
  CheckOptions check;
  bool json = false;
  std::optional<std::string> since_checkpoint;
  std::optional<std::string> save_checkpoint;
};

// Returns the exit code. Throws Error if it cannot check.
int run_verify(const VerifyOptions& options);

}  // namespace ratchetlog
