// The part of OpenSSL's set-up that servers and clients share. Each call throws Error, naming any file.
#pragma once

#include <openssl/ssl.h>

#include <filesystem>

#include "daemon/net/tls/x509.hpp"

namespace ratchetlog {

// Allows TLS 1.2 and later, with forward-secret AEAD ciphers only.
Owned<SSL_CTX> new_tls_context(const SSL_METHOD* method);

void use_certificate(SSL_CTX* context, const std::filesystem::path& cert, const std::filesystem::path& key);

// Trusts each certificate in the file, be it a root or not.
void trust_certificates(SSL_CTX* context, const std::filesystem::path& ca);

}  // namespace ratchetlog
