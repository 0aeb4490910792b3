// `ratchetlog arbitrate` settles a dispute over a device's entry.
#pragma once

#include "verifier/arbitrate/arbitrate.hpp"
#include "verifier/options/command_line.hpp"

namespace ratchetlog {

inline void add_arbitrate_command(CLI::App& app, int& exit_code) {
  const auto options = std::make_shared<ArbitrateOptions>();
  CLI::App& command = *app.add_subcommand(
      "arbitrate", "Settle a dispute over a device's entry: who is bound, or who cheated");
  add_check_options(command, options->check);
  command
      .add_option("--receipt", options->receipt,
                  "The entry in dispute: its receipt, or its proof from 'prove'")
      ->type_name("FILE")
      ->required();
  command
      .add_option("--enrolment,--enrollment", options->enrolments,
                  "The device's enrolment, from a copy kept off the host")
      ->type_name("FILE")
      ->allow_extra_args(false);
  command.add_option("--evidence", options->evidence, "Further receipts of the device, or a folder of them")
      ->type_name("PATH")
      ->allow_extra_args(false);
  command.add_flag("--json", options->json, "Print one JSON object");
  command.footer(
      "Exit codes: 0 device-bound, 1 server-cheated, 2 could not check, 3 undecided, 4 device-cheated, 5 "
      "bad-receipt.");
  command.callback([options, &exit_code] { exit_code = run_arbitrate(*options); });
}

}  // namespace ratchetlog
