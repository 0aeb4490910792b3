// `ratchetlog key` prints a store's own copy of its public key.
#pragma once

#include "verifier/inspect/key.hpp"
#include "verifier/options/command_line.hpp"

namespace ratchetlog {

inline void add_key_command(CLI::App& app, int& exit_code) {
  const auto options = std::make_shared<StoredKeyOptions>();
  CLI::App& command =
      *app.add_subcommand("key", "Print a store's own copy of its public key, if yours is lost");
  command.add_option("STORE", options->store, "A store, a segment or a folder of them")
      ->type_name("")
      ->required();
  command.add_option("--period", options->period, "The key that signs this period (default: the first key)")
      ->type_name("N");
  command.footer(
      "Whoever can replace the store can replace this copy. Compare its fingerprint with one kept "
      "elsewhere.");
  command.callback([options, &exit_code] { exit_code = run_key(*options); });
}

}  // namespace ratchetlog
