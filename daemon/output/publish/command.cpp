#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "daemon/output/publish/destination.hpp"
#include "schema/base/clock.hpp"
#include "schema/base/duration.hpp"
#include "schema/base/escape.hpp"

namespace ratchetlog::publish {
namespace {

constexpr std::size_t kMaxErrorOutput = 300;
constexpr int kLookEveryMillis = 20;

// Not the daemon's own, which names its credentials and its supervisor's socket.
std::vector<std::string> environment_for(const Checkpoint& checkpoint) {
  std::vector<std::string> variables{"RATCHETLOG_NAME=" + checkpoint.name,
                                     fmt::format("RATCHETLOG_PERIOD={}", checkpoint.seal.period),
                                     fmt::format("RATCHETLOG_RECORDS={}", checkpoint.seal.end_seq())};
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
pid_t spawn_apart(std::vector<std::string> words, std::vector<std::string> environment, int input,
                  int errors) {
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

  pid_t child = 0;
  int failure = posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
  if (failure == 0) failure = posix_spawn_file_actions_adddup2(&files, errors, STDERR_FILENO);
  if (failure == 0)
    failure = posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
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

// Waits a moment for output, and keeps the start of it. Closes the pipe at its end.
void gather_error_output(Descriptor& pipe, std::string& error_output) {
  pollfd output{pipe.get(), POLLIN, 0};
  if (poll(&output, 1, kLookEveryMillis) != 1) return;
  std::array<char, 4096> block;
  const ssize_t size = read(pipe.get(), block.data(), block.size());
  if (size <= 0) pipe = Descriptor();
  if (size > 0 && error_output.size() < kMaxErrorOutput)
    error_output.append(block.data(), static_cast<std::size_t>(size));
}

class CommandDestination final : public Destination {
 public:
  explicit CommandDestination(std::vector<std::string> words) : words_(std::move(words)) {}

  std::optional<Attestation> deliver(const Submission& submission, const DeliveryLimits& limits) override {
    // A file, so that a command which does not read cannot block us.
    const std::string text = submission.checkpoint.text() + submission.attestations;
    const Descriptor input(memfd_create("checkpoint", MFD_CLOEXEC));
    std::array<int, 2> ends{};
    if (!input || pwrite(input.get(), text.data(), text.size(), 0) != std::ssize(text) ||
        pipe2(ends.data(), O_CLOEXEC) != 0) {
      throw Error("cannot run it: {}", std::strerror(errno));
    }
    Descriptor errors(ends[0]);
    const pid_t child =
        spawn_apart(words_, environment_for(submission.checkpoint), input.get(), Descriptor(ends[1]).get());

    const Micros limit = Clock().since_boot() + limits.timeout;
    std::string error_output;
    int status = 0;
    for (pid_t ended = 0; ended != child; ended = waitpid(child, &status, WNOHANG)) {
      if (ended < 0) throw Error("cannot wait for it: {}", std::strerror(errno));
      if (limits.cancelled || Clock().since_boot() > limit) {
        kill(-child, SIGKILL);
        waitpid(child, &status, 0);
        throw Error("killed, as it had not ended within {}", format_duration(limits.timeout));
      }
      gather_error_output(errors, error_output);
    }
    if (WIFEXITED(status) && WEXITSTATUS(status) == 0) return std::nullopt;

    gather_error_output(errors, error_output);
    error_output = printable(
        error_output.substr(0, std::min(kMaxErrorOutput, error_output.find_last_not_of("\r\n") + 1)));
    throw Error("{} {}{}{}", WIFEXITED(status) ? "exited with status" : "ended by signal",
                WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status), error_output.empty() ? "" : ": ",
                error_output);
  }

 private:
  std::vector<std::string> words_;
};

}  // namespace

std::shared_ptr<Destination> command_destination(std::vector<std::string> words) {
  return std::make_shared<CommandDestination>(std::move(words));
}

}  // namespace ratchetlog::publish
