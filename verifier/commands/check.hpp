// `ratchetlog check` checks what `prove` or `bundle` made.
#pragma once

#include "verifier/bundle/commands.hpp"
#include "verifier/options/command_line.hpp"

namespace ratchetlog {

inline void add_check_command(CLI::App& app, int& exit_code) {
  const auto options = std::make_shared<CheckProofOptions>();
  CLI::App& check = *app.add_subcommand("check", "Check a proof or a bundle, and print its records");
  check.add_option("PROOF", options->proof, "What 'prove' or 'bundle' made")->type_name("")->required();
  add_key_options(check, options->check);
  add_attest_options(check, options->check.attest);
  add_repeatable(check, "--compromised-at", options->check.compromised_at, "TIME",
                 "Trust only what those parties had vouched for by then");
  add_output_option(check, options->output);
  check.footer("Exit codes: 0 it holds, 1 it does not, 2 could not check, 3 exposed to a break-in.");
  check.callback([options, &exit_code] { exit_code = run_check(*options); });
}

}  // namespace ratchetlog
