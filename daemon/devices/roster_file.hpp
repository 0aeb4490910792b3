// DIR/devices: the roster as of some seal, which spares a start from reading the whole log. Only a cache.
#pragma once

#include "daemon/devices/roster.hpp"
#include "daemon/seal/folder.hpp"
#include "daemon/seal/host.hpp"

namespace ratchetlog {

struct SavedRoster {
  Roster roster;
  ScanPosition position;
};

std::string roster_text(const Digest& log, const Roster& roster, const ScanPosition& position);

// Replaces the file in one step. Throws Error.
void save_roster(const Folder& folder, Host& host, std::string_view text);

// Nothing if the file is missing, damaged or another log's.
std::optional<SavedRoster> load_roster(const Folder& folder, const Digest& log);

}  // namespace ratchetlog
