#pragma once

#include <optional>
#include <string>
#include <vector>

#include "daemon/cli/with_daemon.hpp"

namespace ratchetlog {

struct ImportArguments {
  std::vector<std::string> files;
  std::string zone = "local";
  std::optional<int> year;
  bool force = false;
};

// Returns when every line is sealed and durable.
void run_import(const Target& target, const ImportArguments& arguments);

}  // namespace ratchetlog
