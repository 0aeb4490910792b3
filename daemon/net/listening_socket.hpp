// Accepts connections on the event loop, and backs off while the process is out of descriptors.
#pragma once

#include <sys/socket.h>

#include <cerrno>

#include "daemon/net/handles.hpp"
#include "schema/base/descriptor.hpp"

namespace ratchetlog {

// Hands over each client of a listening socket.
class ListeningSocket {
 public:
  ListeningSocket(uv_loop_t* loop, Descriptor socket, std::function<void(Descriptor)> take_client)
      : socket_(std::move(socket)),
        take_client_(std::move(take_client)),
        watch_(loop, socket_.get(), [this] { accept_client(); }),
        retry_(loop, [this] { watch_.want_input(true); }) {}

 private:
  void accept_client() {
    Descriptor client(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    if (client) return take_client_(std::move(client));
    if (errno == EAGAIN) return;
    // Out of descriptors: the socket stays readable, and the loop must not spin on it.
    watch_.want_input(false);
    retry_.start(100 * kMillisecond);
  }

  Descriptor socket_;
  std::function<void(Descriptor)> take_client_;
  Watch watch_;
  Timer retry_;
};

}  // namespace ratchetlog
