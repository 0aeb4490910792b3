// The commands of `ratchetlog`, in the order of --help. Each is one file in verifier/commands.
#pragma once

#include <array>

#include "verifier/commands/arbitrate.hpp"
#include "verifier/commands/bundle.hpp"
#include "verifier/commands/check.hpp"
#include "verifier/commands/checker.hpp"
#include "verifier/commands/checkpoint.hpp"
#include "verifier/commands/export.hpp"
#include "verifier/commands/fleet.hpp"
#include "verifier/commands/index.hpp"
#include "verifier/commands/key.hpp"
#include "verifier/commands/prove.hpp"
#include "verifier/commands/report.hpp"
#include "verifier/commands/seals.hpp"
#include "verifier/commands/serve.hpp"
#include "verifier/commands/show.hpp"
#include "verifier/commands/sql.hpp"
#include "verifier/commands/verify.hpp"

namespace ratchetlog {

// Each adds its command and options to the parser. When the command runs it sets the exit code, or throws
// Error if it could not do its work.
inline constexpr std::array kVerifierCommands{
    add_verify_command,      //
    add_show_command,        //
    add_sql_command,         //
    add_index_command,       //
    add_serve_command,       //
    add_seals_command,       //
    add_checkpoint_command,  //
    add_key_command,         //
    add_prove_command,       //
    add_bundle_command,      //
    add_check_command,       //
    add_checker_command,     //
    add_export_command,      //
    add_report_command,      //
    add_fleet_command,       //
    add_arbitrate_command,   //
};

}  // namespace ratchetlog
