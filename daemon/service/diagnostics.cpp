#include "daemon/service/diagnostics.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdlib>
#include <utility>

#include "schema/base/duration.hpp"
#include "schema/base/escape.hpp"

namespace ratchetlog {
namespace {

bool leads_to_journal(int descriptor) {
  const char* stream = std::getenv("JOURNAL_STREAM");
  struct stat status {};
  return stream != nullptr && fstat(descriptor, &status) == 0 &&
         fmt::format("{}:{}", status.st_dev, status.st_ino) == stream;
}

}  // namespace

// The journal names the program itself, and takes the severity from the prefix.
Diagnostics::Diagnostics(const Clock& clock, int output)
    : clock_(clock),
      output_(output),
      prefix_(leads_to_journal(output) ? "<4>" : fmt::format("{}: ", program_invocation_short_name)) {}

void Diagnostics::print(const Event& event) {
  if (event.level != Event::Level::kWarning) return;
  Run& run = runs_[event.kind];
  const Micros now = clock_.since_boot();
  if (now - std::exchange(run.last_seen, now) >= kCalm) run.printed = 0;
  if (run.printed == kBurst) return;

  std::string lines = fmt::format("{}{:.1000}\n", prefix_, printable(event.text));
  if (++run.printed == kBurst) {
    lines +=
        fmt::format("{}more '{}' warnings go only into the sealed log, until there has been none for {}\n",
                    prefix_, event.kind, format_duration(kCalm));
  }
  // Gives up rather than wait for a stalled reader, which would keep a key alive. The event is sealed anyway.
  pollfd output{output_, POLLOUT, 0};
  if (poll(&output, 1, 0) != 1) return;
  [[maybe_unused]] const ssize_t written = write(output_, lines.data(), lines.size());
}

}  // namespace ratchetlog
