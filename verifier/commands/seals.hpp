// `ratchetlog seals` lists closing seals, with the hashes that `--accept` takes.
#pragma once

#include "verifier/inspect/seals.hpp"
#include "verifier/options/command_line.hpp"

namespace ratchetlog {

inline void add_seals_command(CLI::App& app, int& exit_code) {
  const auto options = std::make_shared<SealsOptions>();
  CLI::App& command =
      *app.add_subcommand("seals", "List the closing seals, with the hashes that --accept takes");
  command.add_option("STORE", options->check.stores, "Stores, segments or folders of one log, in any order")
      ->type_name("")
      ->required();
  add_public_key_options(command, options->check);
  command.add_option("--period", options->period, "Only the seal that closes this period")->type_name("N");
  command.add_option("-S,--since", options->range.since, "Only seals made at this time or later")
      ->type_name("TIME");
  command.add_option("-U,--until", options->range.until, "Only seals made at this time or earlier")
      ->type_name("TIME");
  command.add_flag("--json", options->json, "Print one JSON object a line");
  command.footer(
      "It checks the seals and reads no record, so it does not replace 'verify'.\n"
      "Exit codes: 0 listed, 1 the seals show tampering, 2 could not check.");
  command.callback([options, &exit_code] { exit_code = run_seals(*options); });
}

}  // namespace ratchetlog
