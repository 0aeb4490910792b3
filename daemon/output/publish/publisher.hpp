// Takes each period's checkpoint off the host, and stores what witnesses and authorities say of it.
#pragma once

#include "daemon/subsystem/subsystem.hpp"
#include "schema/log/attest/checkpoint.hpp"

namespace ratchetlog {

MakeSubsystem make_publisher;

namespace publish {

// Of the last closing seal. Throws Error, rather than return it, while that seal's key cannot be erased.
Checkpoint last_closed_checkpoint(Sealer& sealer);

}  // namespace publish
}  // namespace ratchetlog
