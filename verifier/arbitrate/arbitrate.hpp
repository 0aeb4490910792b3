// The work of `arbitrate`: gather a device's requests from the log and from receipts, and print a ruling.
#pragma once

#include "verifier/options/options.hpp"

namespace ratchetlog {

// As typed.
struct ArbitrateOptions {
  CheckOptions check;
  std::string receipt;
  std::vector<std::string> enrolments;
  std::vector<std::string> evidence;
  bool json = false;
};

// Prints the ruling and returns its exit code. Throws Error if it cannot check.
int run_arbitrate(const ArbitrateOptions& options);

}  // namespace ratchetlog
