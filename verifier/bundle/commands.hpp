// `bundle`, and `check`.
#pragma once

#include "verifier/proof/commands.hpp"
#include "verifier/query/log_set.hpp"
#include "verifier/query/selection.hpp"

namespace ratchetlog {

struct BundleOptions {
  LogSetOptions logs;
  SelectionOptions selection;
  std::optional<std::int64_t> newest;
  std::string note;
  bool without_attestations = false;
  std::string out;
};

int run_bundle(const BundleOptions& options);

// Of a bundle or a proof.
int run_check(const CheckProofOptions& options);

}  // namespace ratchetlog
