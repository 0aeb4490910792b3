// The subsystem that sends each period's checkpoint off the host, and stores the cosignatures and time stamps
// that come back.
#pragma once

#include "daemon/config/publish_config.hpp"
#include "daemon/subsystem/subsystem.hpp"
#include "schema/log/attest/checkpoint.hpp"

namespace ratchetlog::publish {

struct PublisherNeeds {
  uv_loop_t* loop;
  const Folder& folder;
  const PublishConfig& config;  // A reload changes it in place.
  const Clock& clock;
  SealingThread& thread;
  PruneHolds& holds;
};

// Throws Error if a witness or an authority is configured, and libcurl is missing.
std::unique_ptr<Subsystem> make_publisher(const PublisherNeeds& needs);

// Of the last closing seal. Throws Error, rather than return it, while that seal's key cannot be erased.
Checkpoint last_closed_checkpoint(Sealer& sealer);

}  // namespace ratchetlog::publish
