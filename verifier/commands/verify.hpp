// `ratchetlog verify` checks a whole log and gives a verdict.
#pragma once

#include "verifier/options/command_line.hpp"
#include "verifier/verify/verify.hpp"

namespace ratchetlog {

inline void add_verify_command(CLI::App& app, int& exit_code) {
  const auto options = std::make_shared<VerifyOptions>();
  CLI::App& verify = *app.add_subcommand("verify", "Check every record, seal and period, and give a verdict");
  add_check_options(verify, options->check);
  verify.add_flag("--json", options->json, "Print one JSON object");
  verify
      .add_option("--since-checkpoint", options->since_checkpoint,
                  "Check only what follows this checkpoint, which the log must extend")
      ->type_name("FILE");
  verify
      .add_option("--save-checkpoint", options->save_checkpoint,
                  "If the log is intact, save its newest checkpoint here")
      ->type_name("FILE");
  verify.callback([options, &exit_code] { exit_code = run_verify(*options); });
}

}  // namespace ratchetlog
