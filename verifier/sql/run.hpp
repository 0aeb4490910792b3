// The work of `sql`.
#pragma once

#include <string>

#include "verifier/query/log_set.hpp"
#include "verifier/query/selection.hpp"

namespace ratchetlog {

struct SqlOptions {
  LogSetOptions logs;  // As it is parsed, the last of its stores is the query.
  SelectionOptions selection;
  std::string output = "table";
};

int run_sql(SqlOptions options);

}  // namespace ratchetlog
