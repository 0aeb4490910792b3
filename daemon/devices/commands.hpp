// `ratchetlogctl device`. Each needs a daemon on the folder's control socket, and throws Error.
#pragma once

#include <string>
#include <vector>

#include "daemon/seal/folder.hpp"
#include "schema/log/device/enrolment.hpp"

namespace ratchetlog {

// Stops at the first that is refused. Enrolling a device again does nothing, so the call can be repeated.
void enrol_devices(const Folder& folder, const std::vector<Enrolment>& enrolments);

void revoke_device(const Folder& folder, const std::string& name, const std::string& reason);
void list_devices(const Folder& folder, bool as_json);

}  // namespace ratchetlog
