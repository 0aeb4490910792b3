// The work of `export`. It writes the new file only if all that goes into it is as it was sealed.
#pragma once

#include "verifier/options/options.hpp"

namespace ratchetlog {

struct ExportOptions {
  CheckOptions check;  // Only its stores, keys, plugins and accepted seals.
  std::string out;
  RangeOptions range;
  std::optional<std::string> layout;
};

int run_export(const ExportOptions& options);

}  // namespace ratchetlog
