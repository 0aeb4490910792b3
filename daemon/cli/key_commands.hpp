// `init` and `rekey`. Both throw with a line for the user.
#pragma once

#include <optional>
#include <string>

#include "daemon/cli/with_daemon.hpp"
#include "schema/store/tables.hpp"

namespace ratchetlog {

// As typed.
struct KeyOptions {
  std::optional<std::string> scheme;
  std::optional<std::string> min_retention;
  std::optional<std::string> officer_key;
  bool allow_weak = false;
};

void run_init(const Target& target, const KeyOptions& options, const std::optional<std::string>& name,
              Layout layout = Layout::kRows);

// Has the current key hand over to a successor. With `fresh`, or with no usable key, it makes a
// fresh key instead, which verifiers must be handed.
void run_rekey(const Target& target, const KeyOptions& options, bool fresh);

}  // namespace ratchetlog
