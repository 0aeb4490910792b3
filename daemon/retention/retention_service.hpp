// The duty that prunes, and takes requests for legal holds and redactions.
#pragma once

#include "daemon/subsystem/subsystem.hpp"

namespace ratchetlog {

MakeSubsystem make_retention_service;

}  // namespace ratchetlog
