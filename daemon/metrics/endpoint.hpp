// Serves GET /metrics on the event loop. Nothing that a client does can hold up intake, or take more than a
// few kilobytes besides its page.
#pragma once

#include "daemon/config/config.hpp"
#include "daemon/net/http/server.hpp"

namespace ratchetlog {

class MetricsEndpoint {
 public:
  // Throws Error.
  MetricsEndpoint(uv_loop_t* loop, const MetricsAddress& address, std::function<std::string()> metrics);

  // With the real port where 0 was asked for.
  const std::string& url() const { return url_; }

 private:
  HttpServer::Response response_to(const HttpServer::Request& request) const;

  std::function<std::string()> metrics_;
  std::string url_;
  HttpServer server_;
};

}  // namespace ratchetlog
