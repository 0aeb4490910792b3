#include <malloc.h>
#include <sqlite3.h>

#include "schema/cli/program.hpp"
#include "verifier/arbitrate/command_line.hpp"
#include "verifier/cli/commands.hpp"
#include "verifier/export/export.hpp"
#include "verifier/fleet/command_line.hpp"
#include "verifier/proof/commands.hpp"
#include "verifier/query/show.hpp"
#include "verifier/report/command_line.hpp"

namespace ratchetlog {
namespace {

// A doctored schema or page must not be able to take the machine's memory.
constexpr std::int64_t kSqliteMemoryLimit = 512 << 20;

// Each batch takes megabytes and frees them. Left to itself, glibc would hand them back and fault them in
// again each time, and would keep a heap of that size for every thread.
void reuse_freed_memory() {
#ifdef M_ARENA_MAX
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
}

struct Arguments {
  CheckOptions check;
  VerifyOptions verify;
  ShowOptions show;
  ProveOptions prove;
  ExportOptions exporting;
  std::string file;
  int exit_code = 0;
};

void add_output_option(CLI::App& command, std::string& output) {
  command.add_option("-o,--output", output, "The form of each entry")
      ->check(CLI::IsMember({"short", "json", "csv", "raw"}))
      ->capture_default_str();
}

void add_verify_command(CLI::App& app, Arguments& arguments) {
  CLI::App& verify = *app.add_subcommand("verify", "Check every record, seal and period, and give a verdict");
  VerifyOptions& options = arguments.verify;
  add_check_options(verify, arguments.check);
  verify.add_flag("--json", options.json, "Print one JSON object");
  verify
      .add_option("--since-checkpoint", options.since_checkpoint,
                  "Check only what follows this checkpoint, which the log must extend")
      ->type_name("FILE");
  verify
      .add_option("--save-checkpoint", options.save_checkpoint,
                  "If the log is intact, save its newest checkpoint here")
      ->type_name("FILE");
  verify.callback([&] { arguments.exit_code = run_verify(arguments.check, options); });
}

void add_show_command(CLI::App& app, Arguments& arguments) {
  CLI::App& show = *app.add_subcommand("show", "Print entries, checking each and marking those not trusted");
  ShowOptions& options = arguments.show;
  add_check_options(show, arguments.check);
  add_output_option(show, options.output);
  add_range_options(show, options.range);
  add_repeatable(show, "--host", options.filter.hosts, "NAME", "Only entries that name this host");
  add_repeatable(show, "-t,--app", options.filter.apps, "NAME", "Only entries that name this program");
  add_repeatable(show, "--transport", options.filter.transports, "NAME",
                 "Only entries that came this way; self is the daemon");
  show.add_option("-p,--priority", options.filter.priority,
                  "Only this severity and worse, or a range such as err..notice")
      ->type_name("LEVEL");
  show.add_option("-g,--grep", options.filter.pattern,
                  "Only messages that match this Perl pattern; all in lower case, it ignores case")
      ->type_name("PATTERN");
  show.add_flag("--case-sensitive", options.filter.case_sensitive, "Never ignore case in --grep");
  show.add_option("-n,--lines", options.lines, "Only the newest N entries, or all")->type_name("N");
  CLI::Option* reverse = show.add_flag("-r,--reverse", options.reverse, "The newest first");
  show.add_flag("-f,--follow", options.follow, "Go on printing entries as they are sealed")
      ->excludes(reverse);
  show.add_flag("--no-pager", options.no_pager, "Print straight to a terminal");
  show.add_option("--color", options.colour, "Whether to colour marks and severe messages")
      ->check(CLI::IsMember({"auto", "always", "never"}))
      ->capture_default_str();
  show.callback([&] { arguments.exit_code = run_show(arguments.check, options); });
}

void add_proof_commands(CLI::App& app, Arguments& arguments) {
  CLI::App& checkpoint =
      *app.add_subcommand("checkpoint", "Print the newest checkpoint, to keep on another host");
  checkpoint.add_option("STORE", arguments.file, "A store")->type_name("")->required();
  checkpoint.callback([&] { arguments.exit_code = run_checkpoint(arguments.file); });

  CLI::App& prove = *app.add_subcommand("prove", "Print a self-contained proof of one record");
  prove.add_option("STORE", arguments.prove.stores, "Stores of one log")->type_name("")->required();
  prove.add_option("--seq", arguments.prove.seq, "The record's number")->type_name("N")->required();
  prove.callback([&] { arguments.exit_code = run_prove(arguments.prove); });

  CLI::App& check = *app.add_subcommand("check", "Check a proof, and print its record");
  check.add_option("PROOF", arguments.file, "What 'prove' printed")->type_name("")->required();
  add_key_options(check, arguments.check);
  add_output_option(check, arguments.show.output);
  check.footer("Exit codes: 0 it holds, 1 it does not, 2 could not check, 3 exposed to a break-in.");
  check.callback(
      [&] { arguments.exit_code = run_check(arguments.file, arguments.check, arguments.show.output); });
}

void add_export_command(CLI::App& app, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand("export", "Copy whole batches into a new store, in either layout");
  ExportOptions& options = arguments.exporting;
  command.add_option("STORE", options.check.stores, "Stores of one log, in any order")
      ->type_name("")
      ->required();
  command.add_option("--out", options.out, "The new store, which must not exist")
      ->type_name("FILE")
      ->required();
  add_range_options(command, options.range);
  add_repeatable(command, "--key", options.check.keys, "FILE",
                 "Check seals with this public key, not with the stores' own");
  add_repeatable(command, "--plugin", options.check.plugins, "FILE",
                 "A shared object with the key's signature scheme");
  command.add_option("--layout", options.layout, "By default, that of the first store")
      ->check(CLI::IsMember({"rows", "packed"}));
  command.callback([&] { arguments.exit_code = run_export(options); });
}

void describe(CLI::App& app, Arguments& arguments) {
  app.description("Checks and reads sealed logs, offline, with only the public key.");
  app.require_subcommand(1);
  add_verify_command(app, arguments);
  add_show_command(app, arguments);
  add_proof_commands(app, arguments);
  add_export_command(app, arguments);
  add_report_command(app, arguments.exit_code);
  add_fleet_command(app, arguments.exit_code);
  add_arbitrate_command(app, arguments.exit_code);
}

}  // namespace
}  // namespace ratchetlog

int main(int argc, char** argv) {
  using namespace ratchetlog;
  sqlite3_hard_heap_limit64(kSqliteMemoryLimit);
  reuse_freed_memory();
  Arguments arguments;
  const int failure =
      run_program("ratchetlog", argc, argv, kExitBadUsage, [&](CLI::App& app) { describe(app, arguments); });
  return failure != 0 ? failure : arguments.exit_code;
}
