// One line on standard error that follows a long command, if that is a terminal. It is erased at the end.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace ratchetlog {

class ProgressBar {
 public:
  // Without a total, as for a pipe, it only counts. It stays away for the first `delay`.
  explicit ProgressBar(std::optional<std::uint64_t> total, const char* noun = "lines",
                       std::chrono::milliseconds delay = {});
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  // Cheap: it draws at most ten times a second.
  void update(std::uint64_t reached, std::uint64_t count);

 private:
  using Clock = std::chrono::steady_clock;

  std::optional<std::uint64_t> total_;
  const char* noun_;
  std::chrono::milliseconds delay_;
  bool on_terminal_;
  Clock::time_point start_ = Clock::now();
  std::optional<Clock::time_point> drawn_;
};

}  // namespace ratchetlog
