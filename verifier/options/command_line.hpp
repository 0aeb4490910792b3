// The options that several commands share.
#pragma once

#include "verifier/options/attest_command_line.hpp"
#include "verifier/options/options.hpp"

namespace ratchetlog {

inline CLI::Option* add_repeatable(CLI::App& command, const char* name, std::vector<std::string>& values,
                                   const char* type, const char* help) {
  return command.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

inline void add_public_key_options(CLI::App& command, CheckOptions& options) {
  add_repeatable(command, "--key", options.keys, "FILE",
                 "The public key, from a copy kept off the host; repeat for fresh keys")
      ->required();
  add_repeatable(command, "--plugin", options.plugins, "FILE",
                 "A shared object with the key's signature scheme");
}

// The keys to trust, and from which period on not to.
inline void add_key_options(CLI::App& command, CheckOptions& options) {
  add_public_key_options(command, options);
  add_repeatable(command, "--compromised-period", options.compromised_periods, "N",
                 "The first period whose key was taken");
  add_repeatable(command, "--stolen-key", options.stolen_keys, "FILE",
                 "A recovered secret key, which gives that period");
}

inline void add_arrivals_option(CLI::App& command, CheckOptions& options) {
  command
      .add_option("--arrivals", options.arrivals,
                  "Your own mirror's folder: trust what reached it before the break-in")
      ->type_name("DIR");
}

// What must not have been pruned.
inline void add_retention_options(CLI::App& command, CheckOptions& options) {
  command
      .add_option("--records-since", options.records_since,
                  "Every record received since then must be in the stores, pruned or not")
      ->type_name("TIME");
  command
      .add_option("--min-retention", options.min_retention,
                  "Refuse a prune of younger records, even if a key pins less")
      ->type_name("DURATION");
}

// The stores, and all the options of `verify`.
inline void add_check_options(CLI::App& command, CheckOptions& options) {
  command.add_option("STORE", options.stores, "Stores, segments or folders of one log, in any order")
      ->type_name("")
      ->required();
  add_key_options(command, options);
  add_repeatable(command, "--compromised-at", options.compromised_at, "TIME",
                 "The earliest that an intruder can have been root");
  add_arrivals_option(command, options);
  command.add_flag("--partial", options.partial,
                   "Pass a log that lacks its beginning or the proof of its end");
  add_repeatable(command, "--checkpoint", options.checkpoints, "FILE",
                 "An earlier checkpoint, which the log must extend");
  command.add_option("--not-before", options.not_before, "The log must have a seal from this time or later")
      ->type_name("TIME");
  add_repeatable(command, "--accept", options.accepted, "HASH",
                 "A closing seal known to be honest; trust restarts after it");
  add_retention_options(command, options);
  add_attest_options(command, options.attest);
  command.add_option("--jobs", options.jobs, "How many threads check at once (default: one for each core)")
      ->type_name("N")
      ->check(CLI::Range(1, 256).description(""));
  command.footer(
      "TIME is 2026-03-04T14:00:00+01:00, '2026-03-04 14:00', 'Mar 4 14:00', yesterday, 2pm or 2h.\n"
      "Exit codes: 0 intact, 1 tampered, 2 could not check, 3 exposed to a break-in.");
}

inline void add_output_option(CLI::App& command, std::string& output) {
  command.add_option("-o,--output", output, "The form of each entry")
      ->check(CLI::IsMember({"short", "verbose", "json", "csv", "raw"}))
      ->capture_default_str();
}

inline void add_range_options(CLI::App& command, RangeOptions& options) {
  command.add_option("-S,--since", options.since, "Only what was received at this time or later")
      ->type_name("TIME");
  command.add_option("-U,--until", options.until, "Only what was received at this time or earlier")
      ->type_name("TIME");
  command.add_option("--seq", options.seqs, "Only the records with these numbers")->type_name("A[..B]");
}

}  // namespace ratchetlog
