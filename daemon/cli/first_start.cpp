#include "daemon/cli/first_start.hpp"

#include <sys/wait.h>

#include <cstring>

#include "daemon/cli/key_commands.hpp"
#include "daemon/seal/create.hpp"
#include "daemon/seal/secrecy.hpp"
#include "schema/base/error.hpp"
#include "schema/base/escape.hpp"

namespace ratchetlog {
namespace {

bool holds_no_log(const Folder& folder) {
  try {
    require_no_log(folder);
    return true;
  } catch (const Error&) {
    return false;
  }
}

int init_with_defaults(const Folder& folder) noexcept {
  try {
    lock_stack();
    run_init({folder}, {}, std::nullopt);
    std::fflush(stdout);
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", program_invocation_short_name, printable(error.what()).c_str());
    return EXIT_FAILURE;
  }
}

}  // namespace

void create_log_if_absent(const Folder& folder) {
  if (!holds_no_log(folder)) return;
  // The seed gives the key of every period, so it never enters the memory of the process that lives on.
  const pid_t child = fork();
  if (child == 0) std::_Exit(init_with_defaults(folder));
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0)
    throw Error("cannot create the log: {}", std::strerror(errno));
  if (status != 0) throw Error("{}: the log could not be created", folder.path.string());
}

}  // namespace ratchetlog
