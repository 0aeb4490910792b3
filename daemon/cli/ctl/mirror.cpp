// `ratchetlogctl mirror` and `reship`.
#include "daemon/cli/ctl/commands.hpp"
#include "daemon/control/client.hpp"
#include "daemon/mirror/http/command.hpp"
#include "daemon/mirror/kafka/command.hpp"

namespace ratchetlog {
namespace {

void add_mirror_command(CLI::App& app) {
  const auto common = std::make_shared<mirror::Arguments>();
  const auto listen = std::make_shared<mirror::ListenArguments>();
  const auto given = std::make_shared<kafka::MirrorArguments>();
  CLI::App& command =
      *app.add_subcommand("mirror", "Keep a checked copy of each log that is shipped here, or to Kafka");
  const auto option = [&](const char* name, auto& value, const char* type, const char* help) {
    return command.add_option(name, value, help)->type_name(type)->allow_extra_args(false);
  };
  CLI::Option* url =
      option("--listen", listen->url, "URL", "Where hosts ship to: https://HOST:PORT, or http://");
  CLI::Option* brokers = option("--brokers", given->brokers, "HOST:PORT,...", "Kafka's brokers to ask first");
  option("--topic", given->topic, "TOPIC", "The hosts' kafka.output.topic");
  option("--keys", common->keys, "DIR", "The hosts' public keys; new ones are noticed")->required();
  option("--out", common->out, "DIR", "Where to keep the stores")->required();
  CLI::Option* certificate =
      option("--tls-cert", listen->certificate, "FILE", "A certificate from your own authority");
  certificate->needs(option("--tls-key", listen->tls_key, "FILE", "Its key")->needs(certificate));
  option("--max-connections", listen->max_connections, "N", "How many hosts may be connected")
      ->capture_default_str();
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
  option("--pack-after", common->keeping.pack_after, "DURATION",
         "Pack what arrived this long ago into segments")
      ->capture_default_str();
  option("--retention", common->keeping.retention, "DURATION", "Remove what arrived this long ago")
      ->capture_default_str();
  command.add_flag("--ignore-pinned-retention", common->keeping.ignores_pinned_retention,
                   "Keep to --retention, even if a key pins longer");
  option("--accept", common->keeping.accepted, "HASH", "A seal whose step-key finding you have examined");
  option("--plugin", common->plugins, "FILE", "A shared object with a signature scheme");
  command.add_flag("--once", given->once, "Stop at the topic's end, and fail if there is an alarm");
  command.callback([=, &command] {
    const auto refuse = [&](const char* feed, std::initializer_list<const char*> names) {
      for (const char* name : names) {
        if (command.count(name) > 0) throw Error("{} does not go with {}", name, feed);
      }
    };
    if (url->count() > 0) {
      refuse("--listen",
             {"--brokers", "--topic", "--group", "--property", "--secret-file", "--flush", "--once"});
      return mirror::run_listening_mirror(*common, *listen);
    }
    if (brokers->count() == 0 || command.count("--topic") == 0)
      throw Error("give --listen, or --brokers and --topic");
    refuse("--brokers", {"--tls-cert", "--max-connections"});
    kafka::run_mirror(*common, *given);
  });
}

}  // namespace

void add_mirror_commands(CLI::App& app, Target& target) {
  add_mirror_command(app);

  const auto from = std::make_shared<std::string>("0");
  CLI::App& reship =
      add_command(app, "reship", "Send the log again, to a destination that has lost some", target);
  reship.add_option("--from", *from, "The first seal to send")->type_name("NUMBER")->capture_default_str();
  const auto to = std::make_shared<std::string>();
  reship.add_option("--to", *to, "Only this one, as status names it; needed for one of forward.to")
      ->type_name("DESTINATION");
  reship.callback([&target, from, to] {
    fmt::print("{}\n", ask_daemon(target.folder, "reship " + *from + (to->empty() ? "" : " " + *to)));
  });
}

}  // namespace ratchetlog
