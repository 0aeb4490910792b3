// The zone in which a listener reads times that name none.
#pragma once

#include "daemon/config/input_config.hpp"
#include "daemon/parse/time_zone.hpp"

namespace ratchetlog::input {

inline TimeZone zone_of(const ListenerConfig& config) {
  return config.zone.empty() ? TimeZone::local() : TimeZone::named(config.zone);
}

}  // namespace ratchetlog::input
