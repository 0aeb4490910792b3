// The work of `show`. Every entry that it prints was checked against its seal, or is marked.
#pragma once

#include "schema/filter/filter.hpp"
#include "verifier/options/options.hpp"

namespace ratchetlog {

struct ShowOptions {
  CheckOptions check;
  RangeOptions range;
  FilterOptions filter;
  std::string output = "short";
  std::string colour = "auto";
  std::optional<std::string> lines;
  bool reverse = false;
  bool follow = false;
  bool no_pager = false;
};

int run_show(const ShowOptions& options);

}  // namespace ratchetlog
