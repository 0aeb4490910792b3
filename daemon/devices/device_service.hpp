#pragma once

#include "daemon/input/inputs.hpp"
#include "daemon/subsystem/subsystem.hpp"

namespace ratchetlog {

// Enrols devices, and answers their requests on the saots:// listeners of `inputs`.
std::unique_ptr<Subsystem> make_device_service(const SubsystemContext& context, Sealer& sealer,
                                               Inputs& inputs);

}  // namespace ratchetlog
