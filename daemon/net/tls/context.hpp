#pragma once

#include <string>

#include "daemon/config/input_config.hpp"
#include "daemon/net/tls/x509.hpp"

namespace ratchetlog::input {

// One listener's certificate, and its rule for senders' certificates (RFC 5425, section 5).
class TlsContext {
 public:
  // Throws Error, naming the file.
  explicit TlsContext(TlsConfig config);
  TlsContext(const TlsContext&) = delete;
  TlsContext& operator=(const TlsContext&) = delete;

  SSL_CTX* get() const { return context_.get(); }

  // Whether an established session's sender would pass this context's rule.
  bool authorises(const SSL* session) const;

  // The certificate's name that `names` admits, or else its first. It may hold any bytes, or none.
  std::string sender_name(X509* certificate) const;

 private:
  bool asks_for_certificate() const { return !config_.ca.empty() || !config_.fingerprints.empty(); }
  bool verify(X509_STORE_CTX* chain) const;

  TlsConfig config_;
  Owned<SSL_CTX> context_;
};

}  // namespace ratchetlog::input
