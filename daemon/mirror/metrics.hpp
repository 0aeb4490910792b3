// The Prometheus metrics that every mirror has, whatever its feed: counts, alarms, and how far each log has
// come.
#pragma once

#include "daemon/metrics/page.hpp"
#include "daemon/mirror/mirror.hpp"

namespace ratchetlog::mirror {

void add_metrics(MetricsPage& page, const Mirror& mirror);

}  // namespace ratchetlog::mirror
