// Runs a configured command apart from the daemon: in a session of its own, with none of its descriptors, and
// with little of its environment.
#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "schema/base/micros.hpp"

namespace ratchetlog {

struct CommandRun {
  enum class Stream { kOutput, kErrors };

  std::vector<std::string> words;
  std::vector<std::string> variables;  // NAME=VALUE. It also gets PATH, HOME, USER, LANG and TZ.
  std::string input;
  Stream kept = Stream::kErrors;  // The other stream is discarded.
  std::size_t most_kept = 0;
  Micros timeout = 0;
};

struct CommandResult {
  std::optional<std::string> failure;  // Such as "exited with status 1".
  std::string text;                    // The start of the stream that was kept.
};

// Blocks. Throws Error if it cannot be run, or was killed for its time or because of `cancelled`.
CommandResult run_command(const CommandRun& run, const std::atomic<bool>& cancelled);

}  // namespace ratchetlog
