// `ratchetlog check` checks what `prove` printed.
#pragma once

#include "verifier/options/command_line.hpp"
#include "verifier/proof/commands.hpp"

namespace ratchetlog {

inline void add_check_command(CLI::App& app, int& exit_code) {
  const auto options = std::make_shared<CheckProofOptions>();
  CLI::App& check = *app.add_subcommand("check", "Check a proof, and print its record");
  check.add_option("PROOF", options->proof, "What 'prove' printed")->type_name("")->required();
  add_key_options(check, options->check);
  add_output_option(check, options->output);
  check.footer("Exit codes: 0 it holds, 1 it does not, 2 could not check, 3 exposed to a break-in.");
  check.callback([options, &exit_code] { exit_code = run_check(*options); });
}

}  // namespace ratchetlog
