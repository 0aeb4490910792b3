#include "daemon/net/tls/context.hpp"

#include <openssl/err.h>

#include "schema/base/error.hpp"

namespace ratchetlog {

Owned<SSL_CTX> new_tls_context(const SSL_METHOD* method) {
  Owned<SSL_CTX> context(SSL_CTX_new(method), SSL_CTX_free);
  if (!context || SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION) != 1 ||
      SSL_CTX_set_cipher_list(context.get(), "ECDHE+AESGCM:ECDHE+CHACHA20") != 1) {
    throw Error("cannot set up TLS: {}", take_openssl_error());
  }
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
  SSL_CTX_set_mode(context.get(), SSL_MODE_RELEASE_BUFFERS | SSL_MODE_NO_AUTO_CHAIN);
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return -1; });
  ERR_clear_error();
  return context;
}

void use_certificate(SSL_CTX* context, const std::filesystem::path& cert, const std::filesystem::path& key) {
  if (SSL_CTX_use_certificate_chain_file(context, cert.c_str()) != 1)
    throw Error("{}: not a usable certificate in PEM form: {}", cert.string(), take_openssl_error());
  if (SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    throw Error("{}: not the key of {}, in PEM form without a passphrase: {}", key.string(), cert.string(),
                take_openssl_error());
  }
}

void trust_certificates(SSL_CTX* context, const std::filesystem::path& ca) {
  if (SSL_CTX_load_verify_file(context, ca.c_str()) != 1)
    throw Error("{}: not CA certificates in PEM form: {}", ca.string(), take_openssl_error());
  X509_STORE_set_flags(SSL_CTX_get_cert_store(context), X509_V_FLAG_PARTIAL_CHAIN);
}

}  // namespace ratchetlog
