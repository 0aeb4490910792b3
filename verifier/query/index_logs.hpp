// The work of `index`.
#pragma once

#include "verifier/query/log_set.hpp"

namespace ratchetlog {

struct IndexOptions {
  LogSetOptions logs;  // With an index.
  bool rebuilds = false;
};

// A log that cannot be indexed does not keep the others from it.
int run_index(const IndexOptions& options);

}  // namespace ratchetlog
