#include "verifier/serve/job.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

#include "schema/base/error.hpp"
#include "verifier/serve/access.hpp"
#include "verifier/serve/reply.hpp"

namespace ratchetlog::serve {
namespace {

constexpr std::size_t kMostBytesUncollected = 4 << 20;

// A browser has only six connections to a server, so none may be held for long.
constexpr Micros kLongestWait = kSecond;
constexpr Micros kAbandonedAfter = kMinute;

[[noreturn]] void run_as_child(pid_t parent, int output, const std::function<void()>& work) noexcept {
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent || dup2(output, STDOUT_FILENO) < 0)
    _exit(1);
  closefrom(STDERR_FILENO + 1);
  try {
    work();
  } catch (const std::exception& error) {
    send({{"error", error.what()}});
  }
  _exit(0);
}

}  // namespace

Job::Job(uv_loop_t* loop, const std::function<void()>& work, std::function<void()> on_over)
    : on_over_(std::move(on_over)),
      timer_(loop, [this] { waiting_ ? hand_over() : std::function(on_over_)(); }) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error("cannot start a search: {}", std::strerror(errno));
  pipe_ = Descriptor(ends[0]);
  const Descriptor childs_end(ends[1]);
  watch_.emplace(loop, pipe_.get(), [this] { read_output(); });
  const pid_t parent = getpid();
  child_ = fork();
  if (child_ < 0) throw Error("cannot start a search: {}", std::strerror(errno));
  if (child_ == 0) run_as_child(parent, childs_end.get(), work);
}

Job::~Job() {
  if (waiting_) waiting_(text_response(200, ""));
  if (child_ == 0) return;
  kill(child_, SIGKILL);
  waitpid(child_, nullptr, 0);
}

void Job::collect(HttpServer::Respond respond) {
  if (const auto earlier = std::exchange(waiting_, std::move(respond))) earlier(text_response(202, ""));
  timer_.start(kLongestWait);
  if (!output_.empty() || child_ == 0) hand_over();
}

void Job::read_output() {
  std::array<char, 64 << 10> buffer;
  ssize_t got = 1;
  while (output_.size() < kMostBytesUncollected &&
         (got = read(pipe_.get(), buffer.data(), buffer.size())) > 0)
    output_.append(buffer.data(), static_cast<std::size_t>(got));
  if (got == 0) note_exit();
  watch_->want_input(child_ != 0 && output_.size() < kMostBytesUncollected);
  if (waiting_) hand_over();
}

void Job::note_exit() {
  int status = 0;
  waitpid(std::exchange(child_, 0), &status, 0);
  if (status == 0) return;
  const std::string cause = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it failed";
  output_ += "\n" + json_line({{"error", "The search ended early: " + cause}});
}

void Job::hand_over() {
  std::exchange(waiting_, nullptr)(text_response(child_ == 0 ? 200 : 202, std::exchange(output_, {})));
  if (child_ == 0) return std::function(on_over_)();
  watch_->want_input(true);
  timer_.start(kAbandonedAfter);
}

}  // namespace ratchetlog::serve
