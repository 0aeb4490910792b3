#include <sqlite3.h>

#include "daemon/cli/ctl/commands.hpp"
#include "daemon/seal/secrecy.hpp"

int main(int argc, char** argv) {
  using namespace ratchetlog;
  forbid_memory_dumps();
  lock_stack();
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);  // Or all threads share one lock on each allocation.
  Target target;
  return run_program("ratchetlogctl", argc, argv, EXIT_FAILURE, [&](CLI::App& app) {
    app.description("Creates a sealed log and directs its daemon.");
    app.require_subcommand(1);
    target.folder.passphrase = find_passphrase(std::nullopt);
    app.add_option("--dir", target.folder.path)->group("");
#define RATCHETLOG_ADD(add) add(app, target);
    RATCHETLOG_CTL_COMMANDS(RATCHETLOG_ADD)
#undef RATCHETLOG_ADD
  });
}
