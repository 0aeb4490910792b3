#include "daemon/net/tls/server_context.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <algorithm>

#include "daemon/net/tls/context.hpp"

namespace ratchetlog {
namespace {

constexpr long kLongestChain = 32 << 10;

}  // namespace

TlsServerContext::TlsServerContext(TlsServerSettings config)
    : config_(std::move(config)), context_(new_tls_context(TLS_server_method())) {
  SSL_CTX* context = get();
  SSL_CTX_set_max_cert_list(context, kLongestChain);
  // No resumption: every client is checked against today's rule. And a client that closes without having
  // read its tickets would reset the connection, losing its last bytes.
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context, 0);
  use_certificate(context, config_.cert, config_.key);
  if (!config_.ca.empty()) trust_certificates(context, config_.ca);

  if (!asks_for_certificate()) return;
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  const auto check = [](X509_STORE_CTX* chain, void* self) noexcept {
    try {
      return static_cast<const TlsServerContext*>(self)->verify(chain) ? 1 : 0;
    } catch (const std::exception&) {
      return 0;
    }
  };
  SSL_CTX_set_cert_verify_callback(context, check, this);
}

bool TlsServerContext::verify(X509_STORE_CTX* chain) const {
  X509* certificate = X509_STORE_CTX_get0_cert(chain);
  const auto pinned = [&](const std::string& fingerprint) {
    return std::ranges::count(config_.fingerprints, fingerprint) > 0;
  };
  if (pinned(sha256_fingerprint(certificate)) || pinned(sha1_fingerprint(certificate))) return true;
  if (config_.ca.empty()) {
    X509_STORE_CTX_set_error(chain, X509_V_ERR_CERT_REJECTED);
    return false;
  }
  // Many hosts have one certificate, issued for their servers, and use it as clients too.
  X509_VERIFY_PARAM_set_purpose(X509_STORE_CTX_get0_param(chain), X509_PURPOSE_ANY);
  if (X509_verify_cert(chain) != 1) return false;
  if (config_.names.empty() || matching_name(certificate, config_.names)) return true;
  X509_STORE_CTX_set_error(chain, X509_V_ERR_HOSTNAME_MISMATCH);
  return false;
}

std::string TlsServerContext::client_name(X509* certificate) const {
  if (const auto matched = matching_name(certificate, config_.names)) return *matched;
  const auto names = names_in(certificate);
  return names.empty() ? "" : names.front();
}

bool TlsServerContext::authorises(const SSL* session) const {
  if (!asks_for_certificate()) return true;
  X509* certificate = SSL_get0_peer_certificate(session);
  const Owned<X509_STORE_CTX> chain(X509_STORE_CTX_new(), X509_STORE_CTX_free);
  return certificate != nullptr && chain &&
         X509_STORE_CTX_init(chain.get(), SSL_CTX_get_cert_store(get()), certificate,
                             SSL_get_peer_cert_chain(session)) == 1 &&
         X509_STORE_CTX_set_default(chain.get(), "ssl_client") == 1 && verify(chain.get());
}

}  // namespace ratchetlog
