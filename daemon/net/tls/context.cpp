#include "daemon/net/tls/context.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <algorithm>

#include "schema/base/error.hpp"

namespace ratchetlog::input {
namespace {

constexpr long kLongestChain = 32 << 10;

}  // namespace

TlsContext::TlsContext(TlsConfig config)
    : config_(std::move(config)), context_(SSL_CTX_new(TLS_server_method()), SSL_CTX_free) {
  SSL_CTX* context = get();
  if (context == nullptr || SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION) != 1 ||
      SSL_CTX_set_cipher_list(context, "ECDHE+AESGCM:ECDHE+CHACHA20") != 1) {
    throw Error("cannot set up TLS: {}", take_openssl_error());
  }
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_NO_AUTO_CHAIN);
  SSL_CTX_set_max_cert_list(context, kLongestChain);
  // No resumption: every sender is checked against today's rule. And a sender that closes without having
  // read its tickets would reset the connection, losing its last messages.
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context, 0);
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });

  ERR_clear_error();
  if (SSL_CTX_use_certificate_chain_file(context, config_.cert.c_str()) != 1) {
    throw Error("{}: not a usable certificate in PEM form: {}", config_.cert.string(), take_openssl_error());
  }
  if (SSL_CTX_use_PrivateKey_file(context, config_.key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    throw Error("{}: not the key of {}, in PEM form without a passphrase: {}", config_.key.string(),
                config_.cert.string(), take_openssl_error());
  }
  if (!config_.ca.empty() && SSL_CTX_load_verify_file(context, config_.ca.c_str()) != 1) {
    throw Error("{}: not CA certificates in PEM form: {}", config_.ca.string(), take_openssl_error());
  }

  if (!asks_for_certificate()) return;
  // Whatever `ca` holds is trusted, be it a root or not.
  X509_STORE_set_flags(SSL_CTX_get_cert_store(context), X509_V_FLAG_PARTIAL_CHAIN);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  const auto check = [](X509_STORE_CTX* chain, void* self) noexcept {
    try {
      return static_cast<const TlsContext*>(self)->verify(chain) ? 1 : 0;
    } catch (const std::exception&) {
      return 0;
    }
  };
  SSL_CTX_set_cert_verify_callback(context, check, this);
}

bool TlsContext::verify(X509_STORE_CTX* chain) const {
  X509* certificate = X509_STORE_CTX_get0_cert(chain);
  const auto pinned = [&](const std::string& fingerprint) {
    return std::ranges::count(config_.fingerprints, fingerprint) > 0;
  };
  if (pinned(sha256_fingerprint(certificate)) || pinned(sha1_fingerprint(certificate))) return true;
  if (config_.ca.empty()) {
    X509_STORE_CTX_set_error(chain, X509_V_ERR_CERT_REJECTED);
    return false;
  }
  // Many hosts have one certificate, issued for their servers, and send their logs with it.
  X509_VERIFY_PARAM_set_purpose(X509_STORE_CTX_get0_param(chain), X509_PURPOSE_ANY);
  if (X509_verify_cert(chain) != 1) return false;
  if (config_.names.empty() || matching_name(certificate, config_.names)) return true;
  X509_STORE_CTX_set_error(chain, X509_V_ERR_HOSTNAME_MISMATCH);
  return false;
}

std::string TlsContext::sender_name(X509* certificate) const {
  if (const auto matched = matching_name(certificate, config_.names)) return *matched;
  const auto names = names_in(certificate);
  return names.empty() ? "" : names.front();
}

bool TlsContext::authorises(const SSL* session) const {
  if (!asks_for_certificate()) return true;
  X509* certificate = SSL_get0_peer_certificate(session);
  const Owned<X509_STORE_CTX> chain(X509_STORE_CTX_new(), X509_STORE_CTX_free);
  return certificate != nullptr && chain &&
         X509_STORE_CTX_init(chain.get(), SSL_CTX_get_cert_store(get()), certificate,
                             SSL_get_peer_cert_chain(session)) == 1 &&
         X509_STORE_CTX_set_default(chain.get(), "ssl_client") == 1 && verify(chain.get());
}

}  // namespace ratchetlog::input
