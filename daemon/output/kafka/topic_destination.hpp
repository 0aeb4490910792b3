// A Kafka topic as a destination of the sealed log. This header can be included without librdkafka.
#pragma once

#include "daemon/config/config.hpp"
#include "daemon/output/follow/destination.hpp"

namespace ratchetlog::kafka {

// One if kafka.output.topic is set, and otherwise none. Throws Error.
output::Destinations configured_destinations(const Config& config);

}  // namespace ratchetlog::kafka
