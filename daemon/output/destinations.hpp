// The subsystem that ships the log: one Follower for each destination that the configuration names.
#pragma once

#include "daemon/config/config.hpp"
#include "daemon/output/follow/follower.hpp"

namespace ratchetlog::output {

// Finds mistakes in the destinations' options, and opens none. Throws Error.
void check_destinations(const Config& config);

// A reload adds destinations; any other change to them waits for a restart. Throws Error.
std::unique_ptr<Subsystem> make_shipping(const FollowerNeeds& needs, const Config& config,
                                         SealingThread& thread, Sealer& sealer);

}  // namespace ratchetlog::output
