#pragma once

#include "daemon/cli/command_line.hpp"
#include "daemon/output/publish/submission_key.hpp"

namespace ratchetlog {

inline void add_publish_commands(CLI::App& app, Target& target) {
  add_command(app, "submission-key", "Print the key that a witness's operator registers for this log", target)
      .callback([&] { publish::print_submission_key(target.folder); });
}

}  // namespace ratchetlog
