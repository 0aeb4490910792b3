// `ratchetlog fleet` verifies the logs of many hosts.
#pragma once

#include "verifier/fleet/fleet.hpp"
#include "verifier/options/command_line.hpp"

namespace ratchetlog {

inline void add_fleet_command(CLI::App& app, int& exit_code) {
  const auto given = std::make_shared<FleetOptions>();
  CLI::App& command =
      *app.add_subcommand("fleet", "Verify the stores of many hosts, and print a line for each");
  const auto option = [&](const char* name, auto& value, const char* type, const char* help) {
    return command.add_option(name, value, help)->type_name(type)->allow_extra_args(false);
  };
  command
      .add_option("FOLDER", given->folders,
                  "Folders of stores (*.db) and segments (*.seg), such as a mirror's")
      ->type_name("")
      ->required();
  option("--keys", given->keys, "DIR", "The hosts' public keys; each must have a store")->required();
  command.add_flag("--json", given->json, "Print one JSON object a line");
  command.add_flag("--complete", given->complete, "Demand each log's beginning and the proof of its end");
  CLI::Option* state =
      option("--state", given->state, "DIR", "Remember each log here: it must extend what the last run saw");
  command.add_flag("--full", given->full, "Check every record, and not only what is new")->needs(state);
  option("--full-every", given->full_every, "DURATION",
         "Check a log in full if that was last done so long ago")
      ->needs(state);
  option("--metrics-file", given->metrics_file, "FILE",
         "Write metrics for node_exporter's textfile collector");
  option("--html", given->html, "FILE", "Write one page about all logs, for an auditor");
  option("--jobs", given->jobs, "N", "How many logs to check at once (default: one for each core)")
      ->check(CLI::Range(1, 256).description(""));
  option("--not-before", given->check.not_before, "TIME",
         "Each log must have a seal from this time or later");
  option("--compromised-at", given->check.compromised_at, "TIME",
         "The earliest that an intruder can have been root");
  add_arrivals_option(command, given->check);
  option("--accept", given->check.accepted, "HASH",
         "A closing seal known to be honest; trust restarts after it");
  add_retention_options(command, given->check);
  option("--mirror-retention", given->mirror_retention, "DURATION",
         "Records this old may expire, even if a key pins longer")
      ->needs(state);
  option("--plugin", given->check.plugins, "FILE", "A shared object with a signature scheme");
  command.footer(
      "Exit codes: 1 if any log is tampered or missing, else 2 if any could not be checked or a file\n"
      "could not be written, else 3 if any is exposed to a break-in, else 0.");
  command.callback([given, &exit_code] { exit_code = run_fleet(*given); });
}

}  // namespace ratchetlog
