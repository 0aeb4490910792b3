// `ratchetlogctl mirror` and `reship`.
#include "daemon/cli/ctl/commands.hpp"
#include "daemon/control/client.hpp"
#include "daemon/mirror/kafka/command.hpp"

namespace ratchetlog {
namespace {

void add_mirror_command(CLI::App& app) {
  const auto common = std::make_shared<mirror::Arguments>();
  const auto given = std::make_shared<kafka::MirrorArguments>();
  CLI::App& command =
      *app.add_subcommand("mirror", "Keep a checked copy of each log that is shipped to Kafka");
  const auto option = [&](const char* name, auto& value, const char* type, const char* help) {
    return command.add_option(name, value, help)->type_name(type)->allow_extra_args(false);
  };
  option("--brokers", given->brokers, "HOST:PORT,...", "The brokers to ask first")->required();
  option("--topic", given->topic, "TOPIC", "The hosts' kafka.output.topic")->required();
  option("--keys", common->keys, "DIR", "The hosts' public keys; new ones are noticed")->required();
  option("--out", common->out, "DIR", "Where to keep the stores")->required();
  option("--group", given->group, "NAME", "Mirrors of one group share the hosts")->capture_default_str();
  option("--property", given->properties, "NAME=VALUE", "A setting of librdkafka's, as for TLS or SASL");
  option("--secret-file", given->secret_files, "NAME=FILE", "Such a setting, with its value in a file");
  option("--metrics-file", common->metrics_file, "FILE", "Keep Prometheus metrics in this file");
  option("--grace", common->grace, "DURATION", "How late a seal may be before an alarm")
      ->capture_default_str();
  option("--max-silence", common->max_silence, "DURATION",
         "How long any host may be silent, even a stopped one")
      ->capture_default_str();
  option("--flush", given->flush, "DURATION", "How long to gather before writing")->capture_default_str();
  option("--buffer", common->buffer, "SIZE", "How much to gather at most")->capture_default_str();
  option("--plugin", common->plugins, "FILE", "A shared object with a signature scheme");
  command.add_flag("--once", given->once, "Stop at the topic's end, and fail if there is an alarm");
  command.callback([common, given] { kafka::run_mirror(*common, *given); });
}

}  // namespace

void add_mirror_commands(CLI::App& app, Target& target) {
  add_mirror_command(app);

  const auto from = std::make_shared<std::string>("0");
  CLI::App& reship =
      add_command(app, "reship", "Send the log to Kafka again, to fill a mirror's gap", target);
  reship.add_option("--from", *from, "The first seal to send")->type_name("NUMBER")->capture_default_str();
  const auto to = std::make_shared<std::string>();
  reship.add_option("--to", *to, "Only this one, as status names it; needed for one of forward.to")
      ->type_name("DESTINATION");
  reship.callback([&target, from, to] {
    fmt::print("{}\n", ask_daemon(target.folder, "reship " + *from + (to->empty() ? "" : " " + *to)));
  });
}

}  // namespace ratchetlog
