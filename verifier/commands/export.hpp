// `ratchetlog export` copies part of a log into a new file.
#pragma once

#include "verifier/export/export.hpp"
#include "verifier/options/command_line.hpp"

namespace ratchetlog {

inline void add_export_command(CLI::App& app, int& exit_code) {
  const auto options = std::make_shared<ExportOptions>();
  CLI::App& command = *app.add_subcommand("export", "Copy whole batches into a new store or segment");
  command.add_option("STORE", options->check.stores, "Stores, segments or folders of one log, in any order")
      ->type_name("")
      ->required();
  command.add_option("--out", options->out, "The new file, which must not exist")
      ->type_name("FILE")
      ->required();
  add_range_options(command, options->range);
  add_repeatable(command, "--key", options->check.keys, "FILE",
                 "Check seals with this public key, not with the stores' own");
  add_repeatable(command, "--plugin", options->check.plugins, "FILE",
                 "A shared object with the key's signature scheme");
  add_repeatable(command, "--accept", options->check.accepted, "HASH",
                 "Copy this seal though it lacks its step key");
  command.add_option("--layout", options->layout, "By default, that of the first store")
      ->check(CLI::IsMember({"rows", "packed", "segment"}));
  command.callback([options, &exit_code] { exit_code = run_export(*options); });
}

}  // namespace ratchetlog
