// The destinations that take segments: file:///FOLDER and s3://BUCKET/PREFIX in `ship.to`.
#pragma once

#include "daemon/config/config.hpp"
#include "daemon/output/follow/destination.hpp"

namespace ratchetlog::output {

// Throws Error.
Destinations configured_segment_destinations(const Config& config);

}  // namespace ratchetlog::output
