// What a TLS server shows, and which clients it lets in. All connections of one listening socket share one.
#pragma once

#include <string>

#include "daemon/net/tls/settings.hpp"
#include "daemon/net/tls/x509.hpp"

namespace ratchetlog {

// A server's certificate, and its rule for clients' certificates (RFC 5425, section 5).
class TlsServerContext {
 public:
  // Throws Error, naming the file.
  explicit TlsServerContext(TlsServerSettings config);
  TlsServerContext(const TlsServerContext&) = delete;
  TlsServerContext& operator=(const TlsServerContext&) = delete;

  SSL_CTX* get() const { return context_.get(); }

  // Whether an established session's client would pass this context's rule.
  bool authorises(const SSL* session) const;

  // The certificate's name that `names` admits, or else its first. It may hold any bytes, or none.
  std::string client_name(X509* certificate) const;

 private:
  bool asks_for_certificate() const { return !config_.ca.empty() || !config_.fingerprints.empty(); }
  bool verify(X509_STORE_CTX* chain) const;

  TlsServerSettings config_;
  Owned<SSL_CTX> context_;
};

}  // namespace ratchetlog
