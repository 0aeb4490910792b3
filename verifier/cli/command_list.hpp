// The commands of `ratchetlog`, in the order of --help. Each is one file in verifier/commands.
#pragma once

#include <array>
#include <string_view>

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

struct VerifierCommand {
  std::string_view name;

  // Adds the command and its options to the parser. When the command runs it sets the exit code, or throws
  // Error if it could not do its work.
  void (*add)(CLI::App& app, int& exit_code);
};

inline constexpr std::array kVerifierCommands{
    VerifierCommand{"verify", add_verify_command},
    VerifierCommand{"show", add_show_command},
    VerifierCommand{"sql", add_sql_command},
    VerifierCommand{"index", add_index_command},
    VerifierCommand{"serve", add_serve_command},
    VerifierCommand{"seals", add_seals_command},
    VerifierCommand{"checkpoint", add_checkpoint_command},
    VerifierCommand{"key", add_key_command},
    VerifierCommand{"prove", add_prove_command},
    VerifierCommand{"bundle", add_bundle_command},
    VerifierCommand{"check", add_check_command},
    VerifierCommand{"checker", add_checker_command},
    VerifierCommand{"export", add_export_command},
    VerifierCommand{"report", add_report_command},
    VerifierCommand{"fleet", add_fleet_command},
    VerifierCommand{"arbitrate", add_arbitrate_command},
};

}  // namespace ratchetlog
