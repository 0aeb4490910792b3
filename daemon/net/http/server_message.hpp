// Requests and responses, as an HTTP server sees them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "daemon/net/address.hpp"
#include "schema/base/lower_case.hpp"

namespace ratchetlog {

using HttpHeaderMap = std::multimap<std::string, std::string, std::less<>>;

struct ServerRequest {
  std::string method;
  std::string path;                                       // Decoded, and without the query.
  std::map<std::string, std::string, std::less<>> query;  // Decoded. Of two with one name, the first counts.
  HttpHeaderMap headers;                                  // Names are in lower case.
  std::optional<std::uint64_t> length;                    // Of the body; not known if that comes in chunks.
  std::string body;
  SocketAddress peer;
  std::string client_name;  // From the client's certificate, in printable ASCII. Empty without one.

  // The first value of a header, whose name is given in lower case. Empty if there is none.
  std::string_view header(std::string_view name) const {
    const auto found = headers.lower_bound(name);
    return found != headers.end() && found->first == name ? std::string_view(found->second) : "";
  }

  // The Content-Type in lower case, without its parameters.
  std::string media_type() const {
    const std::string_view type = header("content-type");
    return in_lower_case(type.substr(0, type.find_first_of("; ")));
  }
};

struct ServerResponse {
  unsigned status = 200;
  HttpHeaderMap headers;  // With {"Connection", "close"}, the connection ends after this response.
  std::string body;       // Not sent for HEAD.
};

}  // namespace ratchetlog
