// An HttpServer on a loopback port, and clients that turn its loop while they wait.
#pragma once

#include <array>

#include "daemon/net/bind.hpp"
#include "daemon/net/event_loop.hpp"
#include "daemon/net/http/server.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {

class HttpBench {
 public:
  explicit HttpBench(HttpServer::Options options = {}) {
    server.emplace(loop_.get(), std::move(options),
                   [this](HttpServer::Request request, HttpServer::Respond respond) {
                     requests.push_back(std::move(request));
                     responders.push_back(std::move(respond));
                   });
    BoundSocket bound = bind_address(resolve("127.0.0.1", 0).front(), SOCK_STREAM, false);
    address_ = resolve("127.0.0.1", bound.port).front();
    server->serve(std::move(bound.descriptor));
    give_up_.start(kMinute);
  }

  Descriptor connect_client() const {
    Descriptor client(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    REQUIRE(connect(client.get(), &address_.any, address_.size()) == 0);
    return client;
  }

  static void send_to(const Descriptor& client, std::string_view bytes) {
    REQUIRE(send(client.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes));
  }

  // The next bytes; none once the server has closed the connection.
  std::string receive(const Descriptor& client) {
    std::array<char, 8192> bytes{};
    ssize_t size = 0;
    const Watch readable(loop_.get(), client.get(), [] {});
    turn_until([&] {
      size = recv(client.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
      return size >= 0 || errno != EAGAIN;
    });
    return {bytes.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
  }

  void await_requests(std::size_t count) {
    turn_until([&] { return requests.size() >= count; });
  }

  std::vector<HttpServer::Request> requests;
  std::vector<HttpServer::Respond> responders;

 private:
  void turn_until(const std::function<bool()>& is_done) {
    while (!is_done()) {
      REQUIRE(give_up_.running());
      uv_run(loop_.get(), UV_RUN_ONCE);
    }
  }

  EventLoop loop_;
  Timer give_up_{loop_.get(), [] {}};
  SocketAddress address_;

 public:
  std::optional<HttpServer> server;  // Last, as it must end before the loop.
};

}  // namespace ratchetlog::test
