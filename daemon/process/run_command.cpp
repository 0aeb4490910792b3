#include "daemon/process/run_command.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "schema/base/clock.hpp"
#include "schema/base/descriptor.hpp"
#include "schema/base/duration.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog {
namespace {

constexpr int kLookEveryMillis = 20;

// Not the daemon's own, which names its credentials and its supervisor's socket.
std::vector<std::string> environment_with(std::vector<std::string> variables) {
  for (const char* name : {"PATH", "HOME", "USER", "LANG", "TZ"}) {
    if (const char* value = std::getenv(name)) variables.push_back(fmt::format("{}={}", name, value));
  }
  return variables;
}

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& each) { return each.data(); });
  return pointers;
}

// Never fork(), whose child would hold a copy of the key, in memory that is no longer locked.
pid_t spawn_apart(std::vector<std::string> words, std::vector<std::string> environment, int input, int output,
                  CommandRun::Stream kept) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  const bool keeps_output = kept == CommandRun::Stream::kOutput;
  const int to_pipe = keeps_output ? STDOUT_FILENO : STDERR_FILENO;
  const int to_nowhere = keeps_output ? STDERR_FILENO : STDOUT_FILENO;
  pid_t child = 0;
  int failure = posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
  if (failure == 0) failure = posix_spawn_file_actions_adddup2(&files, output, to_pipe);
  if (failure == 0) failure = posix_spawn_file_actions_addopen(&files, to_nowhere, "/dev/null", O_WRONLY, 0);
  if (failure == 0) failure = posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  if (failure == 0) {
    failure = posix_spawnp(&child, words.front().c_str(), &files, &attributes, null_terminated(words).data(),
                           null_terminated(environment).data());
  }
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0) throw Error("cannot run it: {}", std::strerror(failure));
  return child;
}

// Waits a moment for output, and keeps the start of it. Closes the pipe at its end. True if more is wanted
// and may be there.
bool gather_output(Descriptor& pipe, std::size_t most, std::string& text) {
  pollfd output{pipe.get(), POLLIN, 0};
  if (poll(&output, 1, kLookEveryMillis) != 1) return false;
  std::array<char, 4096> block;
  const ssize_t size = read(pipe.get(), block.data(), block.size());
  if (size <= 0) {
    pipe = Descriptor();
    return false;
  }
  text.append(block.data(), std::min(static_cast<std::size_t>(size), most - text.size()));
  return text.size() < most;
}

}  // namespace

CommandResult run_command(const CommandRun& run, const std::atomic<bool>& cancelled) {
  // A file, so that a command which does not read cannot block us.
  const Descriptor input(memfd_create("input", MFD_CLOEXEC));
  std::array<int, 2> ends{};
  if (!input || pwrite(input.get(), run.input.data(), run.input.size(), 0) != std::ssize(run.input) ||
      pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw Error("cannot run it: {}", std::strerror(errno));
  }
  Descriptor output(ends[0]);
  const pid_t child = spawn_apart(run.words, environment_with(run.variables), input.get(),
                                  Descriptor(ends[1]).get(), run.kept);

  const Micros limit = Clock().since_boot() + run.timeout;
  CommandResult result;
  int status = 0;
  for (pid_t ended = 0; ended != child; ended = waitpid(child, &status, WNOHANG)) {
    if (ended < 0) throw Error("cannot wait for it: {}", std::strerror(errno));
    if (cancelled || Clock().since_boot() > limit) {
      kill(-child, SIGKILL);
      waitpid(child, &status, 0);
      throw Error("killed, as it had not ended within {}", format_duration(run.timeout));
    }
    gather_output(output, run.most_kept, result.text);
  }
  while (output && gather_output(output, run.most_kept, result.text)) continue;

  if (!WIFEXITED(status)) {
    result.failure = fmt::format("ended by signal {}", WTERMSIG(status));
  } else if (WEXITSTATUS(status) != 0) {
    result.failure = fmt::format("exited with status {}", WEXITSTATUS(status));
  }
  return result;
}

}  // namespace ratchetlog
