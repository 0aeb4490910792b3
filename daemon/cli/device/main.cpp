#include "daemon/cli/device/commands.hpp"
#include "schema/cli/program.hpp"

namespace ratchetlog::device {
namespace {

CLI::App& add_command(CLI::App& app, const char* name, const char* help, Options& options) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.add_option("--state", options.state, "The device's folder; never copy or restore it")
      ->type_name("DIR")
      ->required();
  return command;
}

void add_delivery_options(CLI::App& command, Options& options) {
  command.add_option("-n,--server", options.server, "saots://HOST:PORT")->type_name("URL")->required();
  command.add_option("--timeout", options.timeout, "How long to keep trying with one request, or 'forever'")
      ->type_name("DURATION")
      ->capture_default_str();
  command.add_option("--keep", options.keep, "Keep only this many of the newest receipts (default: all)")
      ->type_name("N");
  command.footer(
      "Exit codes: 0 stored, 1 nothing more was taken, 2 bad usage, 75 no receipt yet, 76 unproven, 77 "
      "refused.\n"
      "After 75 or 77 the last message is kept, and the next run sends it first.");
}

void describe(CLI::App& app, Options& options, int& exit_code) {
  app.description(
      "Logs messages that this device cannot deny and the server cannot invent. It signs by hashing.");
  app.require_subcommand(1);

  CLI::App& init =
      add_command(app, "init", "Make a device's state and its enrolment; never overwrites", options);
  init.add_option("--name", options.name, "The device's name")->type_name("NAME")->required();
  auto* key = init.add_option("--key", options.key, "The log's public key, which will check each receipt")
                  ->type_name("FILE");
  init.add_option("--log", options.log, "Only the log's fingerprint: no receipt's signature is checked")
      ->type_name("FINGERPRINT")
      ->excludes(key);
  init.callback([&] { run_init(options); });

  CLI::App& send = add_command(app, "send", "Log a message, or else each line of standard input", options);
  send.add_option("MESSAGE", options.words, "The words of the message")->type_name("");
  add_delivery_options(send, options);
  auto* priority = send.add_option("-p,--priority", options.priority, "FACILITY.LEVEL")
                       ->type_name("PRIORITY")
                       ->capture_default_str();
  auto* tag = send.add_option("-t,--tag", options.tag, "The program's name")->type_name("TAG");
  send.add_flag("--raw", options.raw, "Add no syslog header")->excludes(priority, tag);
  send.callback([&] { exit_code = run_send(options); });

  CLI::App& flush =
      add_command(app, "flush", "Send the request that still awaits its receipt, if any", options);
  add_delivery_options(flush, options);
  flush.callback([&] { exit_code = run_flush(options); });

  CLI::App& status = add_command(app, "status", "Show who this device is, and how far it has got", options);
  status.add_flag("--json", options.json, "Print one JSON object");
  status.callback([&] { run_status(options); });
}

}  // namespace
}  // namespace ratchetlog::device

int main(int argc, char** argv) {
  using namespace ratchetlog;
  device::Options options;
  int exit_code = 0;
  const int failure = run_program("ratchetlog-device", argc, argv, EXIT_FAILURE,
                                  [&](CLI::App& app) { device::describe(app, options, exit_code); });
  return failure != 0 ? failure : exit_code;
}
