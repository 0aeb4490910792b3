#include "daemon/cli/device_command_line.hpp"
#include "daemon/cli/import_command.hpp"
#include "daemon/cli/key_commands.hpp"
#include "daemon/cli/mirror_command_line.hpp"
#include "daemon/cli/officer_command_line.hpp"
#include "daemon/cli/publish_command_line.hpp"
#include "daemon/cli/retention_command_line.hpp"
#include "daemon/cli/service_command_line.hpp"
#include "daemon/control/client.hpp"
#include "daemon/net/tls/certificate.hpp"
#include "daemon/seal/secrecy.hpp"
#include "daemon/seal/snapshot.hpp"
#include "schema/base/duration.hpp"
#include "schema/cli/program.hpp"

namespace ratchetlog {
namespace {

struct Arguments {
  Target target;
  KeyOptions key;
  ImportArguments files;
  std::optional<std::string> name;
  std::string layout = "rows";
  bool fresh = false;
  bool json = false;
  Micros timeout = kDaemonTimeout;
  std::string out;
  std::string key_out;
};

void add_key_options(CLI::App& command, KeyOptions& key) {
  command.add_option("--scheme", key.scheme, "The signature scheme; 'signbench list' shows them all")
      ->type_name("SPEC");
  command
      .add_option("--min-retention", key.min_retention, "No younger record may ever be pruned (default 90d)")
      ->type_name("AGE");
  command
      .add_option("--officer-key", key.officer_key,
                  "Pin the Ed25519 public key (PEM) that may order redactions")
      ->type_name("FILE");
  command.add_flag("--allow-weak", key.allow_weak, "Accept a scheme with under 128 bits of security");
}

CLI::App& with_timeout(CLI::App& command, Micros& timeout) {
  const auto take = [&timeout](const std::string& text) {
    timeout = parse_duration(text).value_or(0);
    if (timeout < kSecond)
      throw CLI::ValidationError("--timeout", "give a length of time from 1s up, such as 5s");
  };
  command
      .add_option_function<std::string>("--timeout", take,
                                        "Fail if the daemon shows no sign of life for this long")
      ->type_name("DURATION")
      ->default_str(format_duration(kDaemonTimeout));
  return command;
}

void add_key_commands(CLI::App& app, Arguments& arguments) {
  CLI::App& init = add_command(app, "init", "Create a log and its key; never overwrites", arguments.target);
  add_key_options(init, arguments.key);
  init.add_option("--name", arguments.name, "The log's name (default: the host's)")->type_name("NAME");
  init.add_option("--layout", arguments.layout,
                  "rows, which sqlite3 can query, or packed, which is compressed")
      ->check(CLI::IsMember({"rows", "packed"}))
      ->capture_default_str();
  init.callback(
      [&] { run_init(arguments.target, arguments.key, arguments.name, layout_named(arguments.layout)); });

  CLI::App& rekey =
      add_command(app, "rekey", "Go on with a new key, which the old one vouches for", arguments.target);
  add_key_options(rekey, arguments.key);
  rekey.add_flag("--fresh", arguments.fresh, "After a break-in: a key that verifiers must be handed");
  rekey.callback([&] { run_rekey(arguments.target, arguments.key, arguments.fresh); });

  CLI::App& make_cert = *app.add_subcommand("make-cert", "Make a self-signed TLS certificate and its key");
  make_cert.add_option("--name", arguments.name, "The host name or address that peers will check")
      ->type_name("NAME")
      ->required();
  make_cert.add_option("--cert", arguments.out, "Where to write the certificate")
      ->type_name("FILE")
      ->required();
  make_cert.add_option("--key", arguments.key_out, "Where to write its key")->type_name("FILE")->required();
  make_cert.callback(
      [&] { fmt::print("{}\n", make_certificate(*arguments.name, arguments.out, arguments.key_out)); });
}

void add_import_command(CLI::App& app, Target& target, ImportArguments& arguments) {
  CLI::App& command =
      add_command(app, "import", "Seal the lines of text logs, daemon running or not", target);
  command.add_option("FILE", arguments.files, "Plain, gzip or zstd; - is standard input")
      ->type_name("")
      ->required();
  command.add_option("--timezone", arguments.zone, "For times without a zone: UTC, +02:00, Europe/Berlin")
      ->type_name("ZONE")
      ->default_str(arguments.zone);
  command.add_option("--year", arguments.year, "For times without a year (default: by the file's date)")
      ->type_name("YEAR")
      ->check(CLI::Range(1970, 9999).description(""));
  command.add_flag("--force", arguments.force, "Import a file that does not look like text");
  command.callback([&] { run_import(target, arguments); });
}

void add_log_commands(CLI::App& app, Arguments& arguments) {
  Target& target = arguments.target;

  CLI::App& status =
      add_command(app, "status", "Show what the daemon is doing; fails if none is listening", target);
  status.add_flag("--json", arguments.json, "Print one JSON object");
  with_timeout(status, arguments.timeout).callback([&] {
    fmt::print("{}\n",
               ask_daemon(target.folder, arguments.json ? "status json" : "status", arguments.timeout));
  });

  CLI::App& flush =
      add_command(app, "flush", "Return when all that the daemon has received is durable", target);
  with_timeout(flush, arguments.timeout).callback([&] {
    ask_daemon(target.folder, "flush", arguments.timeout);
  });

  CLI::App& evolve =
      add_command(app, "evolve", "End the period now, and return when its key is gone", target);
  with_timeout(evolve, arguments.timeout).callback([&] {
    with_daemon(target, [&] { ask_daemon(target.folder, "evolve", arguments.timeout); });
  });

  CLI::App& snapshot =
      add_command(app, "snapshot", "Copy the log into one file that verifies, without the key", target);
  snapshot.add_option("OUT", arguments.out, "The new file")->type_name("")->required();
  snapshot.callback([&] {
    target.folder.require_log();
    if (!write_snapshot(target.folder, arguments.out)) {
      fmt::print(stderr,
                 "ratchetlogctl: nothing proves the end of this log, so the copy will verify as truncated\n");
    }
  });
}

}  // namespace
}  // namespace ratchetlog

int main(int argc, char** argv) {
  using namespace ratchetlog;
  forbid_memory_dumps();
  lock_stack();
  Arguments arguments;
  return run_program("ratchetlogctl", argc, argv, EXIT_FAILURE, [&](CLI::App& app) {
    app.description("Creates a sealed log and directs its daemon.");
    app.require_subcommand(1);
    app.add_option("--dir", arguments.target.folder.path)->group("");
    add_key_commands(app, arguments);
    add_log_commands(app, arguments);
    add_service_commands(app, arguments.target);
    add_import_command(app, arguments.target, arguments.files);
    add_retention_commands(app, arguments.target);
    add_officer_commands(app, arguments.target);
    add_devices_commands(app, arguments.target);
    add_publish_commands(app, arguments.target);
    add_kafka_commands(app, arguments.target);
  });
}
