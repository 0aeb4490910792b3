// Warnings on standard error. They may come back as input, through the journal or another syslog daemon,
// and cause the next warning. So a kind that keeps coming falls silent, which ends any such loop.
#pragma once

#include <unistd.h>

#include <map>

#include "daemon/seal/event.hpp"
#include "schema/base/clock.hpp"

namespace ratchetlog {

// For one thread at a time.
class Diagnostics {
 public:
  static constexpr int kBurst = 10;
  static constexpr Micros kCalm = 10 * kMinute;  // A kind that has not come for this long is printed again.

  explicit Diagnostics(const Clock& clock, int output = STDERR_FILENO);

  // Passes over events that are no warnings.
  void print(const Event& event);

 private:
  struct Run {
    int printed = 0;
    Micros last_seen = 0;
  };

  const Clock& clock_;
  int output_;
  std::string prefix_;
  std::map<std::string, Run> runs_;
};

}  // namespace ratchetlog
