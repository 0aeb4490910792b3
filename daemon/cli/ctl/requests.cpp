// `ratchetlogctl status`, `flush`, `evolve` and `reload`: each is one request to the daemon.
#include "daemon/cli/ctl/commands.hpp"
#include "daemon/control/client.hpp"
#include "schema/base/duration.hpp"

namespace ratchetlog {
namespace {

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

}  // namespace

void add_request_commands(CLI::App& app, Target& target) {
  struct RequestArguments {
    bool json = false;
    Micros timeout = kDaemonTimeout;
  };
  const auto arguments = std::make_shared<RequestArguments>();

  CLI::App& status =
      add_command(app, "status", "Show what the daemon is doing; fails if none is listening", target);
  status.add_flag("--json", arguments->json, "Print one JSON object");
  with_timeout(status, arguments->timeout).callback([&target, arguments] {
    fmt::print("{}\n",
               ask_daemon(target.folder, arguments->json ? "status json" : "status", arguments->timeout));
  });

  CLI::App& flush =
      add_command(app, "flush", "Return when all that the daemon has received is durable", target);
  with_timeout(flush, arguments->timeout).callback([&target, arguments] {
    ask_daemon(target.folder, "flush", arguments->timeout);
  });

  CLI::App& evolve =
      add_command(app, "evolve", "End the period now, and return when its key is gone", target);
  with_timeout(evolve, arguments->timeout).callback([&target, arguments] {
    with_daemon(target, [&target, arguments] { ask_daemon(target.folder, "evolve", arguments->timeout); });
  });

  add_command(app, "reload", "Have the daemon read its configuration again; fails if it keeps the old one",
              target)
      .callback([&] { ask_daemon(target.folder, "reload"); });
}

}  // namespace ratchetlog
