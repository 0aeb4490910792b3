// Sockets that systemd opened for this process. They stay open for as long as it lives, and beyond, so what
// arrives during a restart waits in them.
#pragma once

#include <string>
#include <vector>

#include "daemon/config/input_config.hpp"
#include "daemon/net/bind.hpp"

namespace ratchetlog::input {

struct PassedSocket {
  int descriptor = -1;
  std::string name;  // Its unit's FileDescriptorName.
  bool is_stream = false;
  SocketAddress address;
  std::filesystem::path path;  // Of a Unix socket, which has no address.

  // By kind, and by path or by port and address. The host "*" matches any address.
  bool serves(const ListenerConfig& listener) const;

  // Of a listener that it would serve.
  std::string url() const;

  // A descriptor of its own, set up as if it had been bound here. Throws Error.
  BoundSocket duplicate() const;
};

// Both throw Error if a descriptor is of a kind that no listener could read.
const std::vector<PassedSocket>& passed_sockets();
std::vector<const PassedSocket*> passed_sockets_for(const ListenerConfig& listener);

}  // namespace ratchetlog::input
