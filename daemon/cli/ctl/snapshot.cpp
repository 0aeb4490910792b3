// `ratchetlogctl snapshot`.
#include "daemon/seal/snapshot.hpp"
#include "daemon/cli/ctl/commands.hpp"

namespace ratchetlog {

void add_snapshot_command(CLI::App& app, Target& target) {
  const auto out = std::make_shared<std::string>();
  CLI::App& snapshot =
      add_command(app, "snapshot", "Copy the log into one file that verifies, without the key", target);
  snapshot.add_option("OUT", *out, "The new file")->type_name("")->required();
  snapshot.callback([&target, out] {
    target.folder.require_log();
    if (!write_snapshot(target.folder, *out)) {
      fmt::print(stderr,
                 "ratchetlogctl: nothing proves the end of this log, so the copy will verify as truncated\n");
    }
  });
}

}  // namespace ratchetlog
