#include "daemon/metrics/endpoint.hpp"

#include "daemon/net/bind.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog {

MetricsEndpoint::MetricsEndpoint(uv_loop_t* loop, const MetricsAddress& address,
                                 std::function<std::string()> metrics)
    : metrics_(std::move(metrics)),
      server_(loop, {.max_connections = 16, .max_body = 1024, .idle_timeout = 10 * kSecond},
              [this](const auto& request, const auto& respond) { respond(response_to(request)); }) {
  const bool ipv6 = address.host.find(':') != std::string::npos;
  const std::string host = ipv6 ? "[" + address.host + "]" : address.host;
  try {
    const std::vector<SocketAddress> places = resolve(address.host, address.port);
    for (const SocketAddress& place : places) {
      BoundSocket bound = bind_address(place, SOCK_STREAM, /*ipv6_only=*/places.size() > 1);
      if (url_.empty()) url_ = fmt::format("http://{}:{}/metrics", host, bound.port);
      server_.serve(std::move(bound.descriptor));
    }
  } catch (const Error& error) {
    throw Error("metrics.listen: cannot listen on {}:{}: {}", host, address.port, error.what());
  }
}

HttpServer::Response MetricsEndpoint::response_to(const HttpServer::Request& request) const {
  const HttpServer::Headers headers{{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"},
                                    {"Allow", "GET, HEAD"},
                                    {"X-Content-Type-Options", "nosniff"},
                                    {"Connection", "close"}};
  if (request.method != "GET" && request.method != "HEAD") return {405, headers};
  if (request.path != "/metrics") return {404, headers, "The metrics are at /metrics.\n"};
  return {200, headers, metrics_()};
}

}  // namespace ratchetlog
