// `ratchetlogctl submission-key`.
#include "daemon/output/publish/submission_key.hpp"
#include "daemon/cli/ctl/commands.hpp"

namespace ratchetlog {

void add_submission_key_command(CLI::App& app, Target& target) {
  add_command(app, "submission-key", "Print the key that a witness's operator registers for this log", target)
      .callback([&] { publish::print_submission_key(target.folder); });
}

}  // namespace ratchetlog
