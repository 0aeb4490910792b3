// The work of `fleet`: verify many logs, each with its own keys. A key without a store is a finding.
#pragma once

#include "verifier/options/options.hpp"

namespace ratchetlog {

// As typed.
struct FleetOptions {
  std::vector<std::string> folders;
  std::string keys;
  bool json = false;
  bool complete = false;
  std::optional<unsigned> jobs;
  CheckOptions check;  // What holds for every log; without stores or keys.
};

// Returns the exit code. Throws Error if it can check nothing.
int run_fleet(const FleetOptions& options);

}  // namespace ratchetlog
