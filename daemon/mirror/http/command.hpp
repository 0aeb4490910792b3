// `ratchetlogctl mirror --listen`: runs a mirror that hosts ship to directly.
#pragma once

#include "daemon/mirror/arguments.hpp"

namespace ratchetlog::mirror {

// As typed.
struct ListenArguments {
  std::string url;
  std::string certificate;
  std::string tls_key;
  std::string max_connections = "2048";
};

// Runs until SIGTERM or SIGINT. Throws Error.
void run_listening_mirror(const Arguments& common, const ListenArguments& arguments);

}  // namespace ratchetlog::mirror
