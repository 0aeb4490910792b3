// The work of `report`: check the log once, and write the verdict as one HTML page.
#pragma once

#include "verifier/options/options.hpp"
#include "verifier/query/selection.hpp"
#include "verifier/report/invocation.hpp"

namespace ratchetlog {

struct ReportOptions {
  CheckOptions check;
  SelectionOptions selection;
  std::string out;
  bool json = false;
  std::vector<GivenOption> given;  // All of the above but the stores.
};

// Returns the exit code of `verify`. Throws, and leaves `out` as it was, if it cannot check or write.
int run_report(const ReportOptions& options);

}  // namespace ratchetlog
