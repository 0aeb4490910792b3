// Inputs on a real loop, and senders on real loopback sockets, all in the test's thread.
#pragma once

#include <netinet/tcp.h>
#include <poll.h>
#include <sys/un.h>

#include <array>
#include <cerrno>

#include "daemon/config/config.hpp"
#include "daemon/config/listener.hpp"
#include "daemon/input/inputs.hpp"
#include "daemon/net/bind.hpp"
#include "tests/unit/input/recording_sink.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {

using Strings = std::vector<std::string>;
using Counts = std::map<std::string, std::uint64_t>;

inline InputConfig input_config(Strings listen, Strings set = {}) {
  return load_config({.dir = "unused", .listen = std::move(listen), .set = std::move(set)}).input;
}

class Sender {
 public:
  explicit Sender(const std::string& url) : Sender(read_listener({.value = url})) {}

  // Sends what the kernel takes at once, and returns how much that is.
  std::size_t offer(std::string_view bytes) const {
    const ssize_t sent = ::send(descriptor(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    return sent < 0 ? 0 : static_cast<std::size_t>(sent);
  }
  void send(std::string_view bytes) const { REQUIRE(offer(bytes) == bytes.size()); }
  void half_close() const { shutdown(descriptor(), SHUT_WR); }
  int descriptor() const { return socket_.get(); }

  // All that has come back so far.
  const std::string& heard() {
    std::array<char, 4096> buffer{};
    ssize_t got = 0;
    while ((got = recv(descriptor(), buffer.data(), buffer.size(), MSG_DONTWAIT)) > 0) {
      heard_.append(buffer.data(), static_cast<std::size_t>(got));
    }
    hung_up_ = hung_up_ || got == 0 || errno != EAGAIN;
    return heard_;
  }
  bool hung_up() {
    heard();
    return hung_up_;
  }

 private:
  explicit Sender(const ListenerConfig& to) : socket_(connect_to(to)) {}

  static Descriptor connect_to(const ListenerConfig& to) {
    if (to.uses_path()) {
      Descriptor local(socket(AF_UNIX, SOCK_DGRAM, 0));
      sockaddr_un address{.sun_family = AF_UNIX};
      to.path.native().copy(address.sun_path, sizeof address.sun_path - 1);
      REQUIRE(connect(local.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0);
      return local;
    }
    const auto address = resolve(to.host, to.port).front();
    Descriptor remote(socket(address.family(), to.is_stream() ? SOCK_STREAM : SOCK_DGRAM, 0));
    set_option(remote, IPPROTO_TCP, TCP_NODELAY, 1);
    REQUIRE(connect(remote.get(), &address.any, address.size()) == 0);
    return remote;
  }

  Descriptor socket_;
  std::string heard_;
  bool hung_up_ = false;
};

class Rig {
 public:
  explicit Rig(Strings listen, Strings set = {}) {
    uv_loop_init(&loop);
    try {
      inputs.emplace(&loop, sink, input_config(std::move(listen), std::move(set)));
    } catch (...) {
      close_loop();
      throw;
    }
  }
  ~Rig() { close_loop(); }

  std::string url(std::size_t index = 0) const { return inputs->listening().at(index); }

  void turn(int times = 5) {
    while (times-- > 0) uv_run(&loop, UV_RUN_NOWAIT);
  }
  void run_until(const std::function<bool()>& reached) {
    const std::uint64_t deadline = uv_hrtime() + 60'000'000'000;
    while (!reached()) {
      if (uv_hrtime() > deadline) FAIL("gave up waiting");
      turn(1);
      pollfd events{.fd = uv_backend_fd(&loop), .events = POLLIN};
      if (uv_backend_timeout(&loop) != 0) poll(&events, 1, 2);
    }
  }
  void drain() { finish(&Inputs::drain); }
  void stop() { finish(&Inputs::stop); }

  uv_loop_t loop{};
  RecordingSink sink;
  std::optional<Inputs> inputs;

 private:
  void finish(void (Inputs::*operation)(std::function<void()>)) {
    bool done = false;
    (*inputs.*operation)([&] { done = true; });
    run_until([&] { return done; });
  }
  void close_loop() {
    inputs.reset();
    turn(1);
    CHECK(uv_loop_close(&loop) == 0);
  }
};

}  // namespace ratchetlog::test
