// The options that name witnesses and time-stamp authorities.
#pragma once

#include "schema/cli/program.hpp"
#include "verifier/options/attesters.hpp"

namespace ratchetlog {

inline void add_attest_options(CLI::App& command, AttestOptions& options) {
  command
      .add_option("--witness", options.witnesses,
                  "A witness's key, or a file of them; trust only what was vouched for before the break-in")
      ->type_name("KEY|FILE")
      ->allow_extra_args(false);
  command.add_option("--tsa-root", options.tsa_roots, "The root certificates of one time-stamp authority")
      ->type_name("FILE")
      ->allow_extra_args(false);
  command.add_option("--quorum", options.quorum, "How many of those must vouch for a record (default: all)")
      ->type_name("N");
  command.add_flag("--require-vouched", options.requires_vouching,
                   "Make it a finding if they do not vouch for every closed period");
}

}  // namespace ratchetlog
