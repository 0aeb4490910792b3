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
  std::optional<std::string> state;
  bool full = false;
  std::optional<std::string> full_every;
  std::optional<std::string> mirror_retention;
  std::optional<std::string> metrics_file;
  std::optional<std::string> html;
  CheckOptions check;  // What holds for every log; without stores or keys.
};

// Returns the exit code. Throws Error if it can check nothing.
int run_fleet(const FleetOptions& options);

}  // namespace ratchetlog
