// An HTTP client that blocks, and keeps its connection between requests. It loads libcurl at first use, as
// that and its dependencies take megabytes.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "daemon/net/tls/settings.hpp"
#include "schema/base/micros.hpp"

namespace ratchetlog {

// Has a request signed by AWS Signature Version 4. A session token goes in a header.
struct AwsSigning {
  std::string region;
  std::string service;
  std::string key_id;
  std::string secret;
};

struct HttpRequest {
  std::string method = "POST";  // A GET has no body.
  std::string url;
  std::vector<std::string> headers;  // Each is "Name: value".
  std::string_view body;
  Micros timeout = kMinute;  // For all of it.
  std::size_t max_answer = 64 << 10;
  std::optional<AwsSigning> aws;
  // If given, it takes the body of a 2xx answer piece by piece, instead of HttpAnswer::body. It may throw.
  std::function<void(std::string_view)> take_body;
};

struct HttpAnswer {
  long status = 0;
  std::map<std::string, std::string> headers;  // Names are in lower case.
  std::string body;

  bool is_success() const { return status / 100 == 2; }

  // The status and the start of the body, safe to print.
  std::string summary() const;
};

// One thread at a time may use it.
class HttpClient {
 public:
  // With `pinned_key`, as in "sha256//BASE64", the server must hold that public key, and no authority or name
  // is checked. Throws Error if this build or this host lacks libcurl.
  explicit HttpClient(TlsClientSettings tls = {}, std::string pinned_key = {});
  ~HttpClient();

  // Follows no redirection. Throws Error unless a whole answer comes in time, and soon after `cancelled`.
  HttpAnswer send(const HttpRequest& request, const std::atomic<bool>& cancelled);

  // Throws as the constructor does.
  static void require_library();

 private:
  struct Handles;

  const TlsClientSettings tls_;
  const std::string pinned_key_;
  const std::unique_ptr<Handles> handles_;
};

}  // namespace ratchetlog
