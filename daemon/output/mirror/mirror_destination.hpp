// Shipping to a mirror that listens: the items of `ship.to` that start with https:// or http://.
#pragma once

#include "daemon/config/config.hpp"
#include "daemon/output/follow/destination.hpp"

namespace ratchetlog::output {

// Throws Error for a bad address or option.
Destinations configured_mirrors(const Config& config);

}  // namespace ratchetlog::output
