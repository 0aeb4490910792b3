// The subsystem that enrols devices, and answers their requests on the saots:// listeners.
#pragma once

#include "daemon/devices/device_tracker.hpp"
#include "daemon/input/inputs.hpp"

namespace ratchetlog {

std::unique_ptr<Subsystem> make_device_service(const DeviceTracker::Needs& needs, RecordSink& sink,
                                               Sealer& sealer, Inputs& inputs);

}  // namespace ratchetlog
