#include "schema/cli/progress_bar.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace ratchetlog {
namespace {

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : 80U;
}

}  // namespace

ProgressBar::ProgressBar(std::optional<std::uint64_t> total, const char* noun,
                         std::chrono::milliseconds delay)
    : total_(total), noun_(noun), delay_(delay), on_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (drawn_) std::fputs("\r\033[K", stderr);
}

void ProgressBar::update(std::uint64_t reached, std::uint64_t count) {
  constexpr std::size_t kWidth = 30;
  if (!on_terminal_) return;
  const auto now = Clock::now();
  if (now - start_ < delay_ || (drawn_ && now - *drawn_ < std::chrono::milliseconds(100))) return;
  drawn_ = now;

  std::string text = fmt::format("{} {}", count, noun_);
  if (total_.value_or(0) != 0) {
    // A file that is still being written can outgrow its size.
    const double done = std::min(static_cast<double>(reached) / static_cast<double>(*total_), 1.0);
    const double seconds = std::chrono::duration<double>(now - start_).count();
    text = fmt::format("[{:{}}] {:3.0f}%  {}", std::string(static_cast<std::size_t>(done * kWidth), '#'),
                       kWidth, 100 * done, text);
    if (seconds >= 1 && done > 0) text += fmt::format(", {:.0f} s left", seconds * (1 - done) / done);
  }
  std::fprintf(stderr, "\r%s\033[K", text.substr(0, terminal_columns() - 1).c_str());
}

}  // namespace ratchetlog
