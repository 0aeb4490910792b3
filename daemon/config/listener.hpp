// Reads and prints one listener's configuration. An option that does not apply to its protocol is an error.
#pragma once

#include <string>

#include "daemon/config/assignment.hpp"
#include "daemon/config/input_config.hpp"

namespace ratchetlog {

// From a URL, SCHEME://HOST:PORT?OPTION=A,B&OPTION=C, or from a table of `url` and options. Throws Error.
ListenerConfig read_listener(const Assignment& listener);

// The URL with every option that is not at its default.
std::string describe(const ListenerConfig& listener);

}  // namespace ratchetlog
