// `prove`, and `check` of a proof.
#pragma once

#include "verifier/options/options.hpp"

namespace ratchetlog {

struct ProveOptions {
  std::vector<std::string> stores;
  std::string seq;
};

int run_prove(const ProveOptions& options);

struct CheckProofOptions {
  std::string proof;
  CheckOptions check;  // Only its keys, plugins, attesters and break-in.
  std::string output = "short";
};

// `saved` is what the file holds.
int run_check_of_proof(const CheckProofOptions& options, std::string_view saved);

// Says that a proof or a bundle does not hold, and returns the exit code.
int refuse_proof(const std::string& path, std::string_view cause);

// By the request's break-in period or stolen key.
bool was_key_taken(const Request& request, const Seal& seal);

}  // namespace ratchetlog
