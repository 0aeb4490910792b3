// What `serve` was asked to do.
#pragma once

#include <cstdint>
#include <functional>

#include "verifier/query/log_set.hpp"
#include "verifier/query/selection.hpp"
#include "verifier/report/invocation.hpp"

namespace ratchetlog::serve {

// One of the filters of `show`, for the page's search box and its help.
struct FilterHelp {
  std::string name;        // Such as "--app".
  std::string short_name;  // Such as "-t", or empty.
  std::string value;       // Such as "NAME"; empty for a flag.
  std::string help;
};

struct Options {
  LogSetOptions logs;
  std::uint16_t port = 0;
  std::vector<GivenOption> given;

  // These come from the parser of `show`, so that the viewer gains each filter that it gains.
  std::vector<FilterHelp> filters;
  std::function<SelectionOptions(std::vector<std::string> words)> parse_filters;
};

}  // namespace ratchetlog::serve
