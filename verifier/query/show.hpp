// The work of `show`. Every entry that it prints was checked against its seal, or is marked.
#pragma once

#include "verifier/query/log_set.hpp"
#include "verifier/query/selection.hpp"

namespace ratchetlog {

struct ShowOptions {
  LogSetOptions logs;
  SelectionOptions selection;
  std::string output = "short";
  std::string colour = "auto";
  std::optional<std::string> lines;
  std::optional<std::string> before;
  std::optional<std::string> after;
  std::optional<std::string> context;
  bool context_of_any_sender = false;
  std::vector<std::string> count_by;
  bool count = false;
  bool sort = false;
  bool reverse = false;
  bool follow = false;
  bool no_pager = false;
};

int run_show(const ShowOptions& options);

}  // namespace ratchetlog
