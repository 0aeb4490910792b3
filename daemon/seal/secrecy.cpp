#include "daemon/seal/secrecy.hpp"

#include <sodium.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <array>

namespace ratchetlog {

void forbid_memory_dumps() {
  // The limit alone is ignored when dumps are piped to a handler such as systemd-coredump.
  const rlimit none{0, 0};
  setrlimit(RLIMIT_CORE, &none);
  prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
}

[[gnu::noinline]] bool lock_stack() {
  std::array<char, 128 * 1024> below_the_caller;
  sodium_memzero(below_the_caller.data(), below_the_caller.size());
  return mlock(below_the_caller.data(), below_the_caller.size()) == 0;
}

}  // namespace ratchetlog
