#include "daemon/net/tls/client_context.hpp"

#include <openssl/x509v3.h>

#include "daemon/net/tls/context.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog {

TlsClientContext::TlsClientContext(const TlsClientSettings& settings)
    : context_(new_tls_context(TLS_client_method())) {
  if (settings.cert.empty() != settings.key.empty())
    throw Error("a client's certificate and its key go together; give both or neither");
  if (!settings.cert.empty()) use_certificate(context_.get(), settings.cert, settings.key);
  if (!settings.ca.empty()) {
    trust_certificates(context_.get(), settings.ca);
  } else if (SSL_CTX_set_default_verify_paths(context_.get()) != 1) {
    throw Error("cannot load the system's CA certificates: {}", take_openssl_error());
  }
  SSL_CTX_set_verify(context_.get(), SSL_VERIFY_PEER, nullptr);
}

Owned<SSL> TlsClientContext::new_session(const std::string& host) const {
  // To OpenSSL, an empty name means any host, and a leading dot any subdomain.
  if (host.empty() || host.starts_with('.') || host.find('\0') != std::string::npos)
    throw Error("{:?} is neither a host name nor an address", host);
  Owned<SSL> session(SSL_new(context_.get()), SSL_free);
  if (!session) throw Error("cannot start a TLS session: {}", take_openssl_error());
  SSL_set_connect_state(session.get());
  SSL_set_hostflags(session.get(), X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
  // Only a name is announced to the server (RFC 6066, section 3).
  const bool is_address = X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session.get()), host.c_str()) == 1;
  if (!is_address && (SSL_set1_host(session.get(), host.c_str()) != 1 ||
                      SSL_set_tlsext_host_name(session.get(), host.c_str()) != 1)) {
    throw Error("cannot ask TLS for the host {:?}: {}", host, take_openssl_error());
  }
  return session;
}

}  // namespace ratchetlog
