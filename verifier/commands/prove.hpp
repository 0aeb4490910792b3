// `ratchetlog prove` prints the proof of one record.
#pragma once

#include "verifier/options/command_line.hpp"
#include "verifier/proof/commands.hpp"

namespace ratchetlog {

inline void add_prove_command(CLI::App& app, int& exit_code) {
  const auto options = std::make_shared<ProveOptions>();
  CLI::App& prove = *app.add_subcommand("prove", "Print a self-contained proof of one record");
  prove.add_option("STORE", options->stores, "Stores, segments or folders of one log")
      ->type_name("")
      ->required();
  prove.add_option("--seq", options->seq, "The record's number")->type_name("N")->required();
  prove.callback([options, &exit_code] { exit_code = run_prove(*options); });
}

}  // namespace ratchetlog
