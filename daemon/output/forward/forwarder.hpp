// Forwarding sends the log's records, without their seals, to other log systems.
#pragma once

#include "daemon/config/config.hpp"
#include "daemon/output/follow/destination.hpp"

namespace ratchetlog::forward {

// One for each item of `forward.to`. Throws Error.
output::Destinations configured_destinations(const Config& config);

}  // namespace ratchetlog::forward
