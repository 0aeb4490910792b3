#pragma once

#include "daemon/mirror/mirror.hpp"

namespace ratchetlog::kafka {

// In Prometheus's text format.
std::string metrics_of(const Mirror& mirror, bool broker_answers);

}  // namespace ratchetlog::kafka
