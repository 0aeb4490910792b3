// The work of `key`. What it prints is only the store's claim: it checks no signature.
#pragma once

#include <optional>
#include <string>

namespace ratchetlog {

struct StoredKeyOptions {
  std::string store;
  std::optional<std::string> period;
};

// Returns the exit code. Throws Error if the store names no such key.
int run_key(const StoredKeyOptions& options);

}  // namespace ratchetlog
