// Turns the state of the checkpoint destinations into status fields, and into a hold on pruning.
#pragma once

#include "daemon/output/publish/dispatcher.hpp"
#include "daemon/subsystem/subsystem.hpp"

namespace ratchetlog::publish {

// `store_problem` is why the last checkpoint could not be read, or its attestation stored; or empty.
void describe_routes(const std::vector<Route>& routes, const std::string& store_problem,
                     std::vector<StatusField>& fields);

// The oldest seal from which a witness needs a proof. One that has been away for `longest` is given up on,
// or it would fill the disk.
std::optional<std::int64_t> seal_to_hold(const std::vector<Route>& routes, Micros now, Micros longest);

}  // namespace ratchetlog::publish
