// `ratchetlog index` makes a search index, or brings it up to date.
#pragma once

#include "verifier/options/command_line.hpp"
#include "verifier/query/index_logs.hpp"

namespace ratchetlog {

inline void add_index_command(CLI::App& app, int& exit_code) {
  const auto options = std::make_shared<IndexOptions>();
  CheckOptions& check = options->logs.check;
  CLI::App& command = *app.add_subcommand(
      "index", "Check what is new in logs, and add it to an index that speeds up searches");
  command.add_option("STORE", check.stores, "Stores, segments or folders, of one log or of several")
      ->type_name("")
      ->required();
  add_public_key_options(command, check);
  command.get_option("--key")->description(
      "A public key, from a copy kept off the host, or a folder of them; repeat for more");
  command
      .add_option("--index", options->logs.index,
                  "The index's folder, which the logging hosts must not be able to write")
      ->type_name("DIR")
      ->required();
  command.add_flag("--partial", check.partial,
                   "Pass a log that lacks its beginning or the proof of its end, as a mirror's does");
  add_repeatable(command, "--accept", check.accepted, "HASH", "A closing seal known to be honest");
  command.add_flag("--rebuild", options->rebuilds,
                   "Forget what the index holds of these logs, and check every record again");
  command.add_option("--jobs", check.jobs, "How many threads check at once (default: one for each core)")
      ->type_name("N")
      ->check(CLI::Range(1, 256).description(""));
  command.footer("Exit codes: 0 intact, 1 tampered (what is sound is still indexed), 2 could not index.");
  command.callback([options, &exit_code] { exit_code = run_index(*options); });
}

}  // namespace ratchetlog
