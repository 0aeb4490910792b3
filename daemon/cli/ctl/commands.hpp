// Every command of ratchetlogctl. To add one, write its add_* function in a file of this folder, and add a
// line to the list.
#pragma once

#include "daemon/cli/passphrase.hpp"
#include "daemon/cli/with_daemon.hpp"
#include "schema/cli/program.hpp"

// In the order of --help.
// clang-format off
#define RATCHETLOG_CTL_COMMANDS(X) \
  X(add_key_commands) \
  X(add_make_cert_command) \
  X(add_request_commands) \
  X(add_snapshot_command) \
  X(add_import_command) \
  X(add_retention_commands) \
  X(add_officer_commands) \
  X(add_device_commands) \
  X(add_submission_key_command) \
  X(add_invite_command) \
  X(add_join_command) \
  X(add_fetch_command) \
  X(add_mirror_commands)
// clang-format on

namespace ratchetlog {

// `target` outlives `app`.
#define RATCHETLOG_DECLARE(add) void add(CLI::App& app, Target& target);
RATCHETLOG_CTL_COMMANDS(RATCHETLOG_DECLARE)
#undef RATCHETLOG_DECLARE

// Adds a command that works on a log, with --dir, --plugin and --passphrase-file. Options go before or after
// the command's name.
inline CLI::App& add_command(CLI::App& app, const char* name, const char* help, Target& target) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.add_option("--dir", target.folder.path, "The log's folder")
      ->type_name("DIR")
      ->default_str(target.folder.path);
  command.add_option("--plugin", target.plugins, "A shared object with a signature scheme")
      ->type_name("FILE")
      ->allow_extra_args(false);
  command
      .add_option_function<std::string>(
          "--passphrase-file",
          [&target](const std::string& file) { target.folder.passphrase = find_passphrase(file); },
          "What the log's key is encrypted with; a running daemon has its own")
      ->type_name("FILE");
  return command;
}

}  // namespace ratchetlog
