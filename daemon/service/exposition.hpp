// The daemon's status as Prometheus metrics.
#pragma once

#include "daemon/service/status.hpp"

namespace ratchetlog {

// In Prometheus's text format. Each of the subsystems' status fields that has a value becomes a metric too.
std::string as_metrics(const Status& status);

}  // namespace ratchetlog
