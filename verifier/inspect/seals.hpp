// The work of `seals`. It lists only closing seals that a given key signed, and that are part of the chain.
#pragma once

#include "verifier/options/options.hpp"

namespace ratchetlog {

struct SealsOptions {
  CheckOptions check;  // Only its stores, keys and plugins.
  RangeOptions range;  // Only its times, which are those of sealing here.
  std::optional<std::string> period;
  bool json = false;
};

// Returns the exit code. Throws Error if it cannot check.
int run_seals(const SealsOptions& options);

}  // namespace ratchetlog
