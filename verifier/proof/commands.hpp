// `prove` and `check`.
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
  CheckOptions check;  // Only its keys, its plugins and a break-in's period.
  std::string output = "short";
};

int run_check(const CheckProofOptions& options);

}  // namespace ratchetlog
