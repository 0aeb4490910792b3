// An entry as text. Whatever a sender wrote, it is one line that cannot steer a terminal, unless it is
// `raw` and goes to none.
#pragma once

#include <string>

#include "verifier/rules/report.hpp"

namespace ratchetlog {

struct EntryWriter {
  std::string_view heading;
  void (*append)(std::string& out, const Entry& entry);
};

// Requires "short", "json", "csv" or "raw". `short` is like
//   42 2026-03-04T14:00:00.000000Z web1 sshd[311]: text
// after a mark such as [suspect] unless the entry is trusted, and [imported] if it came from a file.
EntryWriter writer_for(std::string_view form, bool on_terminal, bool in_colour);

// For "always", "never" or "auto", which goes by standard output, TERM and NO_COLOR.
bool wants_colour(std::string_view choice);

}  // namespace ratchetlog
