#pragma once

#include "daemon/cli/command_line.hpp"
#include "daemon/control/client.hpp"

namespace ratchetlog {

inline void add_service_commands(CLI::App& app, Target& target) {
  add_command(app, "reload", "Have the daemon read its configuration again; fails if it keeps the old one",
              target)
      .callback([&] { ask_daemon(target.folder, "reload"); });
}

}  // namespace ratchetlog
