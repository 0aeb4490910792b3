// The subsystem that prunes old records on a thread of its own, and takes requests for legal holds and
// redactions.
#pragma once

#include "daemon/config/retention_config.hpp"
#include "daemon/subsystem/subsystem.hpp"

namespace ratchetlog {

struct RetentionNeeds {
  uv_loop_t* loop;
  const Folder& folder;
  const RetentionConfig& config;  // A reload changes it in place.
  const sign::Registry& registry;
  Host& host;
  SealingThread& thread;
  const PruneHolds& holds;
};

// Throws Error if the configured retention is shorter than the key allows.
std::unique_ptr<Subsystem> make_retention_service(const RetentionNeeds& needs, const Sealer& sealer);

}  // namespace ratchetlog
