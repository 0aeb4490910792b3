// What a TLS client trusts, and the certificate that it shows, if any. Its sessions complete a handshake only
// with a server whose chain is trusted and whose certificate names the host. Neither check can be turned off.
#pragma once

#include <string>

#include "daemon/net/tls/settings.hpp"
#include "daemon/net/tls/x509.hpp"

namespace ratchetlog {

class TlsClientContext {
 public:
  // Throws Error, naming the file.
  explicit TlsClientContext(const TlsClientSettings& settings);

  // `host` is a DNS name, or an IP address without brackets. The session may outlive this. Throws Error.
  Owned<SSL> new_session(const std::string& host) const;

 private:
  Owned<SSL_CTX> context_;
};

}  // namespace ratchetlog
