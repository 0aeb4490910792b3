// A run's results in Prometheus's text format.
#pragma once

#include "verifier/fleet/log_check.hpp"

namespace ratchetlog {

// Every such text starts with this.
inline constexpr std::string_view kFleetMetricsOpening = "# HELP ratchetlog_fleet_";

std::string fleet_metrics(const FleetResults& results);

}  // namespace ratchetlog
