// `ratchetlog bundle` writes chosen records with their proofs, for someone who is to see no others.
#pragma once

#include "verifier/bundle/commands.hpp"
#include "verifier/query/command_line.hpp"

namespace ratchetlog {

inline void add_bundle_command(CLI::App& app, int& exit_code) {
  const auto options = std::make_shared<BundleOptions>();
  CLI::App& bundle =
      *app.add_subcommand("bundle", "Write chosen records with their proofs, for anyone to check");
  add_log_set_options(bundle, options->logs);
  add_selection_options(bundle, options->selection);
  bundle.add_option("-n,--lines", options->newest, "Only the newest N records")
      ->type_name("N")
      ->check(CLI::PositiveNumber.description(""));
  bundle.add_option("--note", options->note, "Words for the reader; nothing vouches for them")
      ->type_name("TEXT");
  bundle.add_flag("--no-attestations", options->without_attestations,
                  "Leave out cosignatures and time stamps");
  bundle.add_option("--out", options->out, "The file to make")->type_name("FILE")->required();
  bundle.callback([options, &exit_code] { exit_code = run_bundle(*options); });
}

}  // namespace ratchetlog
