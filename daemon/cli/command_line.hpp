#pragma once

#include "daemon/cli/with_daemon.hpp"
#include "schema/cli/program.hpp"

namespace ratchetlog {

// Options go before or after the command's name.
inline CLI::App& add_command(CLI::App& app, const char* name, const char* help, Target& target) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.add_option("--dir", target.folder.path, "The log's folder")
      ->type_name("DIR")
      ->default_str(target.folder.path);
  command.add_option("--plugin", target.plugins, "A shared object with a signature scheme")
      ->type_name("FILE")
      ->allow_extra_args(false);
  return command;
}

}  // namespace ratchetlog
