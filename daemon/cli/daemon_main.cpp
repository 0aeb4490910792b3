#include <sqlite3.h>

#include "daemon/cli/first_start.hpp"
#include "daemon/cli/passphrase.hpp"
#include "daemon/input/inputs.hpp"
#include "daemon/kafka/config_check.hpp"
#include "daemon/output/destinations.hpp"
#include "daemon/seal/early_writeback.hpp"
#include "daemon/seal/secrecy.hpp"
#include "daemon/service/service.hpp"
#include "schema/cli/program.hpp"

namespace ratchetlog {
namespace {

struct Arguments {
  ConfigSources sources;
  bool check_config = false;
  bool init = false;
};

void serve(const Arguments& arguments) {
  Config config = load_config(arguments.sources);
  if (arguments.check_config) {
    registry_with(config.plugins);
    find_passphrase(config.key.passphrase_file);
    Inputs::check(config.input);
    kafka::check_config(config.kafka);
    output::check_destinations(config);
    return fmt::print("{}\n", describe(config));
  }

  const Folder folder{config.dir, find_passphrase(config.key.passphrase_file)};
  if (arguments.init) create_log_if_absent(folder);
  folder.require_log();
  Service service(FolderLock::take(folder), std::move(config), arguments.sources);
  for (const std::string& url : service.listening())
    std::fprintf(stderr, "ratchetlogd: listening on %s\n", printable(url).c_str());
  service.run();
}

void describe_options(CLI::App& app, Arguments& arguments) {
  ConfigSources& sources = arguments.sources;
  app.description("Receives syslog and seals it with a key that only moves forward. Runs in the foreground.");
  app.add_option("--config", sources.file, "The configuration (default /etc/ratchetlog/ratchetlog.toml)")
      ->type_name("FILE");
  app.add_option("--dir", sources.dir, "The log's folder; without --config, no configuration is read")
      ->type_name("DIR");
  app.add_option(
         "--listen", sources.listen,
         "udp://HOST:PORT, tcp://, tls://, relp://, http://, unix:///PATH, file:///PATH or journal://")
      ->type_name("URL");
  app.add_option("--set", sources.set, "Override a setting, such as key.interval=10s")
      ->type_name("KEY=VALUE");
  app.add_option("--plugin", sources.plugins, "A shared object with the key's signature scheme")
      ->type_name("FILE");
  app.add_flag("--init", arguments.init, "Create the log and its key first, if the folder has none");
  app.add_flag("--check-config", arguments.check_config,
               "Check the configuration, print the settings and exit");
  app.callback([&] { serve(arguments); });
}

}  // namespace
}  // namespace ratchetlog

int main(int argc, char** argv) {
  using namespace ratchetlog;
  forbid_memory_dumps();
  // Counting SQLite's memory takes a lock on every allocation.
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  start_writeback_early();
  Arguments arguments;
  return run_program("ratchetlogd", argc, argv, EXIT_FAILURE,
                     [&](CLI::App& app) { describe_options(app, arguments); });
}
