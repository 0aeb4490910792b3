#include <malloc.h>
#include <sqlite3.h>

#include "schema/cli/program.hpp"
#include "verifier/cli/command_list.hpp"

namespace ratchetlog {
namespace {

// A doctored schema or page must not be able to take the machine's memory.
constexpr std::int64_t kSqliteMemoryLimit = 512 << 20;

// Each batch takes megabytes and frees them. Left to itself, glibc would hand them back and fault them in
// again each time, and would keep a heap of that size for every thread.
void reuse_freed_memory() {
#ifdef M_ARENA_MAX
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
}

// Setting up every command takes as long as an indexed search, so if one is named the others are left out.
void describe(CLI::App& app, int& exit_code, const std::string& first_word) {
  app.description("Checks and reads sealed logs, offline, with only the public key.");
  app.require_subcommand(1);
  for (const VerifierCommand& command : kVerifierCommands) {
    if (command.name == first_word) return command.add(app, exit_code);
  }
  for (const VerifierCommand& command : kVerifierCommands) command.add(app, exit_code);
}

}  // namespace
}  // namespace ratchetlog

int main(int argc, char** argv) {
  using namespace ratchetlog;
  sqlite3_hard_heap_limit64(kSqliteMemoryLimit);
  reuse_freed_memory();
  int exit_code = 0;
  const int failure = run_program("ratchetlog", argc, argv, kExitBadUsage,
                                  [&](CLI::App& app) { describe(app, exit_code, argc > 1 ? argv[1] : ""); });
  return failure != 0 ? failure : exit_code;
}
