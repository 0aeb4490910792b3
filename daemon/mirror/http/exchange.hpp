// One request to a mirror, on its way from the event loop to the thread that writes, and back.
#pragma once

#include "daemon/net/http/server.hpp"
#include "schema/base/bytes.hpp"

namespace ratchetlog::mirror {

struct Exchange {
  enum class Kind { kHello, kShip, kJoin };

  Kind kind = Kind::kShip;
  Digest log{};     // That it claims to be of. Not in a join.
  Digest secret{};  // A host's credential, or a token's secret.
  std::string peer;
  std::string body;

  HttpServer::Respond respond;  // Only for the loop to call.
  std::optional<HttpServer::Response> response;
};

// `why` is one line, which the host shows in its status.
inline HttpServer::Response refusal(unsigned status, const std::string& why) {
  HttpServer::Response response{status, {{"Content-Type", "text/plain; charset=utf-8"}}, why + "\n"};
  if (status == 401) response.headers.emplace("WWW-Authenticate", "Bearer");
  return response;
}

}  // namespace ratchetlog::mirror
