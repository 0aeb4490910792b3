// `prove` and `check`.
#pragma once

#include "verifier/options/options.hpp"

namespace ratchetlog {

struct ProveOptions {
  std::vector<std::string> stores;
  std::string seq;
};

int run_prove(const ProveOptions& options);

// Of `check`, it uses the keys, the plugins, and a break-in's period.
int run_check(const std::string& path, const CheckOptions& check, const std::string& output);

}  // namespace ratchetlog
