// The events with which a run begins: that it has started, and whatever about its start should be on record.
#pragma once

#include <sys/types.h>

#include <vector>

#include "daemon/seal/event.hpp"
#include "daemon/seal/resume.hpp"

namespace ratchetlog {

// What a start found before it wrote anything.
struct StartConditions {
  std::optional<mode_t> open_key_mode;  // Of secret.key, if others could read it.
  std::optional<std::string> old_keys_kept;
};

// Why old keys are not erased in this folder, if its file system is known to keep them.
std::optional<std::string> why_old_keys_are_kept(const Folder& folder, Host& host);

std::vector<Event> start_events(const Resumption& state, const StartConditions& found, bool wal_is_blocked,
                                Micros now);

}  // namespace ratchetlog
