// The option --arrivals. Times that merely lie beside a store are never used: the store may come from the
// broken host, and the times with it.
#pragma once

#include "verifier/rules/request.hpp"

namespace ratchetlog {

// Throws Error unless the folder is a mirror's.
void use_arrival_times(const std::string& mirror, Request& request);

// Has the report mention the option, if it was not given and could have been.
void notice_arrival_times(Request& request);

}  // namespace ratchetlog
