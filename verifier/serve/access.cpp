#include "verifier/serve/access.hpp"

#include <sodium.h>

#include <ratchetlog/sign/secret.hpp>

#include "schema/base/codecs.hpp"

namespace ratchetlog::serve {
namespace {

constexpr std::size_t kTokenBytes = 16;

// Any port will do, since `ssh -L` can give it another.
bool names_loopback(std::string_view host) {
  const std::size_t colon = host.rfind(':');
  if (colon != std::string_view::npos && parse_count(host.substr(colon + 1))) host = host.substr(0, colon);
  return host == "127.0.0.1" || host == "[::1]" || in_lower_case(host) == "localhost";
}

}  // namespace

Access::Access() : token_(to_hex(sign::Secret::random(kTokenBytes).expose())) {}

bool Access::has_token(const ServerRequest& request) const {
  const auto given = request.query.find("token");
  return given != request.query.end() && given->second.size() == token_.size() &&
         sodium_memcmp(given->second.data(), token_.data(), token_.size()) == 0;
}

std::optional<ServerResponse> Access::refusal_of(const ServerRequest& request) const {
  const std::string host(request.header("host"));
  if (!names_loopback(host))
    return text_response(403, "The viewer answers only as 127.0.0.1 or localhost.\n");
  if (request.headers.contains("origin") && request.header("origin") != "http://" + host)
    return text_response(403, "The viewer answers only its own page.\n");
  if (!has_token(request)) {
    return text_response(403,
                         "The token is missing or wrong. Open the whole address that 'ratchetlog serve' "
                         "printed; each run has a new one.\n");
  }
  return std::nullopt;
}

ServerResponse private_response(unsigned status, std::string_view type, std::string body) {
  // The page carries the rest of its policy itself, as that holds the hashes of its script and style.
  return {status,
          {{"Content-Type", std::string(type) + "; charset=utf-8"},
           {"Cache-Control", "no-store"},
           {"Content-Security-Policy", "frame-ancestors 'none'"},
           {"Cross-Origin-Opener-Policy", "same-origin"},
           {"Cross-Origin-Resource-Policy", "same-origin"},
           {"Referrer-Policy", "same-origin"},
           {"X-Content-Type-Options", "nosniff"}},
          std::move(body)};
}

ServerResponse text_response(unsigned status, std::string body) {
  return private_response(status, "text/plain", std::move(body));
}

}  // namespace ratchetlog::serve
