// Makes a log's requests to one mirror.
#pragma once

#include "daemon/net/http/client.hpp"
#include "schema/base/bytes.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog::output {

struct MirrorAccess {
  std::string url;  // Without a slash at its end.
  TlsClientSettings tls;
  std::optional<Digest> pin;  // SHA-256 of the mirror's TLS public key. It then needs no authority.
};

// The mirror does not know where the host is in its log, or the other way round. A new hello mends that.
class HelloNeeded : public Error {
 public:
  using Error::Error;
};

// One thread at a time may use it.
class MirrorClient {
 public:
  // Throws Error if this build or this host lacks libcurl.
  explicit MirrorClient(MirrorAccess access);

  // Returns the body of a successful answer. Throws Error, in the mirror's words if it has any.
  std::string post(std::string_view path, const Digest& log, const Digest& secret, Bytes body,
                   const std::atomic<bool>& cancelled);

 private:
  const MirrorAccess access_;
  HttpClient http_;
};

}  // namespace ratchetlog::output
